import { useState } from 'preact/hooks'
import type { TableQuestion } from '../explorer/protocol'
import { Grid, Pager } from '../shared/grid'
import { type Channel, useAnswer } from '../shared/kernel'
import { JsonTree, RecordFrame } from '../shared/record'
import type { Draft, Group, Questions } from './protocol'

interface Props {
  channel: Channel<Questions>
  draft: Draft
  group: Group
  version: number
  onShow: (group: Group) => void
}

const TITLES = { all: 'All records', unrouted: 'Unrouted records', failed: 'Failed records' }

function titleOf(group: Group, draft: Draft): string {
  if (!Array.isArray(group)) return TITLES[group]
  const names = group.map(key => draft.branches.find(each => each.key === key)?.name)
  return names.length === 1 ? `Records that go to ${names[0]}` : `Records that match ${names.join(' and ')}`
}

export function Samples({ channel, draft, group, version, onShow }: Props) {
  const [sort, setSort] = useState<TableQuestion['sort']>(null)
  const [offset, setOffset] = useState(0)
  const [chosen, setChosen] = useState<string | null>(null)
  const { answer, error, waiting } = useAnswer(channel, 'sample', { group, sort, offset, version })
  const row = answer?.rows.find(each => each.row === chosen)
  const title = titleOf(group, draft)
  return (
    <div class="cx-table cx-samples" aria-busy={waiting}>
      <div class="cx-bar">
        <b>{title}</b>
        {group === 'all' ? (
          <span class="cx-quiet">Choose a count to see its records.</span>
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
        {row && <Sample key={row.row} channel={channel} row={row.row} name={row.key} onClose={() => setChosen(null)} />}
      </div>
    </div>
  )
}

interface SampleProps {
  channel: Channel<Questions>
  row: string
  name: string | null
  onClose: () => void
}

function Sample({ channel, row, name, onClose }: SampleProps) {
  const { answer, error } = useAnswer(channel, 'value', { row, path: [], offset: 0 })
  return (
    <RecordFrame name={name} onClose={onClose}>
      {answer ? (
        <JsonTree value={answer} fetch={(path, offset) => channel.ask('value', { row, path, offset })} />
      ) : (
        error
      )}
    </RecordFrame>
  )
}
