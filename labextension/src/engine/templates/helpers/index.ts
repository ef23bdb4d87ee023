import { arrays } from './arrays'
import { blocks } from './blocks'
import { cases } from './cases'
import { dates } from './dates'
import { encoding } from './encoding'
import { formats } from './formats'
import type { Helper } from './helper'
import { lookups } from './lookups'
import { math } from './math'
import { regex } from './regex'
import { signing } from './signing'
import { strings } from './strings'
import { types } from './types'

const FAMILIES = [arrays, blocks, cases, dates, encoding, formats, lookups, math, regex, signing, strings, types]

export const HELPERS = new Map<string, Helper>(FAMILIES.flatMap(family => Object.entries(family)))
