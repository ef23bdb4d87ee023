import { useState } from 'preact/hooks'
import type { Change, RowQuestion } from '../../generated/explorer'
import { ShortList, Tabs } from '../shared/controls'
import { Icon } from '../shared/icon'
import { JsonTree, RecordFrame } from '../shared/record'
import { formatCount } from '../shared/wording'
import { useAnswer, useAsk } from './ask'
import { OutcomeBadge } from './controls'
import { DebugButton } from './debug-button'
import { Rerun } from './rerun'

interface Props {
  question: RowQuestion
  onClose: () => void
  onFollow?: (row: RowQuestion) => void
}

/** One record at one stage: its messages, what the stage changed, and its JSON before and after. */
export function RecordPanel({ question, onClose, onFollow }: Props) {
  const ask = useAsk()
  const { answer: record, answered, error, waiting } = useAnswer('record', question)
  const [preferred, setPreferred] = useState<'before' | 'after'>(question.tab === 'input' ? 'before' : 'after')
  const sides = (['before', 'after'] as const).filter(side => record?.[side])
  const side = sides.includes(preferred) ? preferred : sides[0]
  const value = record?.[side]
  const key = record?.key
  const titles = {
    before: question.tab === 'errors' ? 'Retry data' : record?.after ? 'Before' : 'Record',
    after: 'After',
  }

  const badge = record && <OutcomeBadge outcome={record.outcome} />
  const debug = key && answered && <DebugButton slot={answered.slot} opening={{ row: answered }} />
  const follow = onFollow && key && answered && (
    <button class="cx-link" title="Show this record's whole path" onClick={() => onFollow(answered)}>
      <Icon name="follow" /> Follow
    </button>
  )

  return (
    <RecordFrame name={key} badge={badge} action={[debug, follow]} busy={waiting} onClose={onClose}>
      {!record && <p class="cx-quiet">{error ?? 'Loading…'}</p>}
      {record?.messages.map(message => (
        <p class="cx-text">{message}</p>
      ))}
      {key && answered && <Rerun key={JSON.stringify(answered)} row={answered} />}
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
              fetch={(path, offset) => ask('value', { ...answered, side, path, offset })}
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
  return (
    <div>
      <ShortList label="Changes" shown={6} items={changes.map(changeItem)} />
      {count > changes.length && (
        <p class="cx-quiet">{`The first ${formatCount(changes.length)} of ${formatCount(count)} changes are listed.`}</p>
      )}
    </div>
  )
}

export function changeItem({ kind, field, before, after }: Change) {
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
