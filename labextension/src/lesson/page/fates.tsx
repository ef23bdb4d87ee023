// What became of each record, as a table with the chosen record beside it.
import { useRef, useState } from 'preact/hooks'
import type { Table } from '../../generated/explorer'
import { Grid, Pager, type Sort } from '../../widgets/shared/grid'
import { Icon } from '../../widgets/shared/icon'
import { onEscape } from '../../widgets/shared/keys'
import { JsonTree, RecordFrame } from '../../widgets/shared/record'
import type { Fate } from '../worker/client'

const PAGE_SIZE = 8

const textOf = (fate: Fate, column: string) => (column === 'fate' ? fate.description : fate.reason)

function sorted(fates: Fate[], sort: Sort): Fate[] {
  if (!sort) return fates
  const { column, descending } = sort
  return fates.toSorted(
    (one, other) => textOf(one, column).localeCompare(textOf(other, column)) * (descending ? -1 : 1),
  )
}

interface Props {
  fates: Fate[]
  chosen: string | null
  onChoose: (key: string | null) => void
  onDebug: (key: string) => void
}

export function Fates({ fates, chosen, onChoose, onDebug }: Props) {
  const [sort, setSort] = useState<Sort>(null)
  const position = fates.findIndex(each => each.key === chosen)
  const [offset, setOffset] = useState(Math.max(0, Math.floor(position / PAGE_SIZE)) * PAGE_SIZE)
  const fate = fates.find(each => each.key === chosen)
  const root = useRef<HTMLDivElement>(null)
  const columns = fates.some(each => each.reason) ? ['fate', 'reason'] : ['fate']
  const rows: Table['rows'] = sorted(fates, sort)
    .slice(offset, offset + PAGE_SIZE)
    .map(each => ({ row: each.key, key: each.key, cells: columns.map(column => cellOf(textOf(each, column))) }))

  function close() {
    root.current!.querySelector<HTMLElement>('tr[tabindex="0"]')?.focus()
    onChoose(null)
  }

  return (
    <div class="cx-table" ref={root} style={{ '--cx-rows': 14 }} onKeyDown={onEscape(!!fate, close)}>
      <div class="cx-bar">
        <span class="cx-quiet">Choose a record to see it.</span>
        <span class="cx-end">
          <Pager unit="rows" offset={offset} size={PAGE_SIZE} total={fates.length} onTurn={setOffset} />
        </span>
      </div>
      <div class="cx-split">
        <Grid
          label="Records"
          table={{ columns, rows }}
          sort={sort}
          chosen={chosen}
          onSort={setSort}
          onChoose={onChoose}
        />
        {fate && <Record key={fate.key} fate={fate} onDebug={onDebug} onClose={close} />}
      </div>
    </div>
  )
}

const cellOf = (text: string): Table['rows'][number]['cells'][number] => [text, text ? 'string' : 'absent']

function Record({ fate, onDebug, onClose }: { fate: Fate; onDebug: (key: string) => void; onClose: () => void }) {
  const debug = fate.called && (
    <button class="cx-link" onClick={() => onDebug(fate.key)}>
      <Icon name="debug" /> Debug
    </button>
  )
  return (
    <RecordFrame name={fate.key} action={debug} onClose={onClose}>
      <p>
        <b>{fate.description}</b> {fate.reason}
      </p>
      {fate.results.map(result => [<p class="cx-quiet">What went on</p>, <JsonTree value={result} />])}
      {fate.record && [<p class="cx-quiet">As it was read</p>, <JsonTree value={fate.record} />]}
    </RecordFrame>
  )
}
