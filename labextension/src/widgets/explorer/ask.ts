import type { Questions } from '../../generated/explorer'
import { hooksFor } from '../shared/kernel'

export const { useAsk, useAnswer } = hooksFor<Questions>()
