import { useState } from 'preact/hooks'
import { ShortList, Tabs } from '../shared/controls'
import { Icon } from '../shared/icon'
import { type Channel, useAnswer } from '../shared/kernel'
import { JsonTree, RecordFrame } from '../shared/record'
import { figure } from '../shared/wording'
import { OutcomeBadge } from './controls'
import type { Change, Questions, RowQuestion } from './protocol'

type Side = 'before' | 'after'

interface RecordPanelProps {
  channel: Channel<Questions>
  question: RowQuestion
  onClose: () => void
  onFollow?: (row: RowQuestion) => void
}

export function RecordPanel({ channel, question, onClose, onFollow }: RecordPanelProps) {
  const { answer: record, answered, error, waiting } = useAnswer(channel, 'record', question)
  const [preferred, setPreferred] = useState<Side>(question.tab === 'input' ? 'before' : 'after')
  const sides = (['before', 'after'] as const).filter(side => record?.[side])
  const side = sides.includes(preferred) ? preferred : sides[0]
  const value = record?.[side]
  const key = record?.key
  const titles = {
    before: question.tab === 'errors' ? 'Retry data' : record?.after ? 'Before' : 'Record',
    after: 'After',
  }

  const badge = record && <OutcomeBadge outcome={record.outcome} />
  const follow = onFollow && key && answered && (
    <button class="cx-link" title="Show this record's whole way" onClick={() => onFollow(answered)}>
      <Icon name="follow" /> Follow
    </button>
  )

  return (
    <RecordFrame name={key} badge={badge} action={follow} busy={waiting} onClose={onClose}>
      {!record && <p class="cx-quiet">{error ?? 'Loading…'}</p>}
      {record?.messages.map(message => (
        <p class="cx-message">{message}</p>
      ))}
      {record?.changes && <Changes changes={record.changes} count={record.changeCount} />}
      {value && answered && (
        <>
          <Tabs
            label="Version"
            look="underlined"
            tabs={sides.map(each => ({ value: each, content: titles[each] }))}
            chosen={side}
            onChoose={setPreferred}
          />
          <div role="tabpanel" aria-label={titles[side]}>
            <JsonTree
              key={`${answered.attempt} ${answered.row} ${side}`}
              value={value}
              fetch={(path, offset) => channel.ask('value', { ...answered, side, path, offset })}
            />
          </div>
        </>
      )}
    </RecordFrame>
  )
}

const TONES = { added: 'cx-good', changed: 'cx-warning', removed: 'cx-error' }

/** What a stage did to a record. `count` can be more than are listed. */
function Changes({ changes, count }: { changes: Change[]; count: number }) {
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
