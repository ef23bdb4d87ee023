import type { Questions } from '../../generated/routing'
import { hooksFor } from '../shared/kernel'

export const { useAsk, useAnswer } = hooksFor<Questions>()
