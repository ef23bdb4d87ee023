import { hooksFor } from '../shared/kernel'
import type { Questions } from '../../generated/explorer'

export const { useAsk, useAnswer } = hooksFor<Questions>()
