import { useState } from 'preact/hooks'
import { Tabs } from '../../shared/controls'
import { Icon } from '../../shared/icon'
import { type Channel, useAnswer } from '../../shared/kernel'
import { JsonTree, RecordFrame } from '../../shared/record'
import type { Questions, RowQuestion } from '../protocol'
import { Changes } from './changes'
import { OutcomeBadge } from './outcome-badge'

type Side = 'before' | 'after'

interface Props {
  channel: Channel<Questions>
  question: RowQuestion
  onClose: () => void
  onFollow?: (row: RowQuestion) => void
}

export function RecordPanel({ channel, question, onClose, onFollow }: Props) {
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
