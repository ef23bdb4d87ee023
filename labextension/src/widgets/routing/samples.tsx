import { useState } from 'preact/hooks'
import type { Draft, Group } from '../../generated/routing'
import { Grid, Pager, type Sort } from '../shared/grid'
import { JsonTree, RecordFrame } from '../shared/record'
import { useAnswer, useAsk } from './ask'
import { Marks } from './marks'

interface Props {
  draft: Draft
  group: Group
  version: number
  onMark: () => void
  onShow: (group: Group) => void
}

const TITLES = {
  all: 'All records',
  unrouted: 'Unrouted records',
  failed: 'Failed records',
  mismatches: 'Records that go the wrong way',
}

function titleOf(group: Group, draft: Draft): string {
  if (!Array.isArray(group)) return TITLES[group]
  const names = group.map(key => draft.branches.find(each => each.key === key)?.name)
  return names.length === 1 ? `Records that go to ${names[0]}` : `Records that match ${names.join(' and ')}`
}

/** The records behind the chosen count, a few at a time. */
export function Samples({ draft, group, version, onMark, onShow }: Props) {
  const [sort, setSort] = useState<Sort>(null)
  const [offset, setOffset] = useState(0)
  const [chosen, setChosen] = useState<string | null>(null)
  const { answer, error, waiting } = useAnswer('sample', { group, sort, offset, version })
  const row = answer?.rows.find(each => each.row === chosen)
  const title = titleOf(group, draft)
  return (
    <div class="cx-ruled cx-table cx-samples" aria-busy={waiting}>
      <div class="cx-bar cx-shaded">
        <b>{title}</b>
        {group === 'all' ? (
          <span class="cx-quiet">Choose a count to see its records, or a record to mark it.</span>
        ) : (
          <button class="cx-link" onClick={() => onShow('all')}>
            Show all
          </button>
        )}
        {answer && answer.total > 0 && (
          <span class="cx-end">
            <Pager unit="rows" offset={answer.offset} size={answer.size} total={answer.total} onTurn={setOffset} />
          </span>
        )}
      </div>
      <div class="cx-split">
        {answer?.total ? (
          <Grid label={title} table={answer} sort={sort} chosen={chosen} onSort={setSort} onChoose={setChosen} />
        ) : (
          <p class="cx-blank">{error ?? (answer && 'No records.')}</p>
        )}
        {row && <Sample key={row.row} row={row.row} name={row.key} onClose={() => setChosen(null)} />}
      </div>
      {row && <Marks row={row.row} name={row.key} draft={draft} version={version} onMark={onMark} />}
    </div>
  )
}

function Sample({ row, name, onClose }: { row: string; name: string | null; onClose: () => void }) {
  const ask = useAsk()
  const { answer, error } = useAnswer('value', { row, path: [], offset: 0 })
  return (
    <RecordFrame name={name} onClose={onClose}>
      {answer ? <JsonTree value={answer} fetch={(path, offset) => ask('value', { row, path, offset })} /> : error}
    </RecordFrame>
  )
}
