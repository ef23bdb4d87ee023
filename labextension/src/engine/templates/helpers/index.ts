import { blocks } from './blocks'
import { data } from './data'
import { dates } from './dates'
import { encoding } from './encoding'
import type { Helper } from './helper'
import { numbers } from './numbers'
import { signing } from './signing'
import { strings } from './strings'

const FAMILIES = [blocks, data, dates, encoding, numbers, signing, strings]

export const HELPERS = new Map<string, Helper>(FAMILIES.flatMap(family => Object.entries(family)))
