import { ShortList } from '../../shared/controls'
import { figure } from '../../shared/wording'
import type { Change } from '../protocol'

const TONES = { added: 'cx-good', changed: 'cx-warning', removed: 'cx-error' }

/** What a stage did to a record. `count` can be more than are listed. */
export function Changes({ changes, count }: { changes: Change[]; count: number }) {
  if (!count) return <p class="cx-quiet">This stage changed nothing.</p>
  const items = changes.map(change => <ChangeItem change={change} />)
  return (
    <div>
      <ShortList label="Changes" most={6} items={items} />
      {count > changes.length && (
        <p class="cx-quiet">{`The first ${figure(changes.length)} of ${figure(count)} changes are listed.`}</p>
      )}
    </div>
  )
}

export function ChangeItem({ change: { kind, field, before, after } }: { change: Change }) {
  return (
    <li class="cx-change">
      <span class={`cx-badge ${TONES[kind]}`}>{kind}</span>{' '}
      <code>
        <b>{field || 'the record'}</b> {before !== null && <del>{before}</del>}
        {before !== null && after !== null && ' → '}
        {after !== null && <ins>{after}</ins>}
      </code>
    </li>
  )
}
