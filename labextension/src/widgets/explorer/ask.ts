import { hooksFor } from '../shared/kernel'
import type { Questions } from './protocol'

export const { useAsk, useAnswer } = hooksFor<Questions>()
