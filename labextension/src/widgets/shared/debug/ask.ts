import type { ViewQuestions } from '../../../generated/debugger'
import { hooksFor } from '../kernel'

export const { useAnswer } = hooksFor<ViewQuestions>()
