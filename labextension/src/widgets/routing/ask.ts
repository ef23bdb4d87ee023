import type { Applied, Completion, Draft, Group, Opened, Result } from '../../generated/routing'
import type { Path, Table, Value } from '../../generated/explorer'
import type { Sort } from '../shared/grid'
import { hooksFor } from '../shared/kernel'

/** The questions that celigo_nb/workspace/routing/widget.py answers. */
export const { useAsk, useAnswer } = hooksFor<{
  editors: [object, { editors: string }]
  open: [object, Opened]
  edit: [{ draft: Draft }, Result]
  apply: [{ draft: Draft }, Applied]
  complete: [{ before: string }, Completion]
  /** `version` only tells one result from the next. */
  sample: [
    { group: Group; sort: Sort; offset: number; version: number },
    Pick<Table, 'columns' | 'rows' | 'total'> & { offset: number; size: number },
  ]
  value: [{ row: string; path: Path; offset: number }, Value]
}>()
