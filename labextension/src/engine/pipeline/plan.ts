// The plan that Python sends. Its types are generated from celigo_nb/flows/plan/model.py, which documents each field.
import type { AnyStage } from '../../generated/plan'

export type * from '../../generated/plan'

/** `hookStage` is only a base class, and another platform's script never reaches the pipeline. */
export type StageKind = Exclude<AnyStage['kind'], 'hookStage' | 'foreignScript'>
export type StagePlan<Kind = AnyStage['kind']> = Extract<AnyStage, { kind: Kind }>
