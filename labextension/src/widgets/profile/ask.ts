import type { ProfileQuestions } from '../../generated/profile'
import { hooksFor } from '../shared/kernel'

export const { useAnswer } = hooksFor<ProfileQuestions>()
