import { ShortList } from '../shared/controls'
import { type Channel, useAnswer } from '../shared/kernel'
import { counted, figure } from '../shared/wording'
import { Expression, Tally } from './controls'
import { describePlace, type Place } from './place'
import type { ErrorGroup, Questions, StepSummary } from './protocol'
import { useRetry } from './retry'

interface Props {
  channel: Channel<Questions>
  steps: StepSummary[]
  onGo: (place: Place) => void
}

export function ErrorGroups({ channel, steps, onGo }: Props) {
  const { answer, error } = useAnswer(channel, 'errors', {})
  const retry = useRetry(channel)
  if (error) return <p class="cx-errors cx-quiet">Errors by message: {error}</p>
  if (!answer?.groups.length) return null
  const { groups, groupCount, expression } = answer
  const items = groups.map(group => (
    <li key={group.group}>
      <button class="cx-error-group" onClick={() => onGo({ step: group.step, slot: group.slot, tab: 'errors', group })}>
        <Summary group={group} where={describePlace(steps, group)} />
      </button>
    </li>
  ))
  const cut = groupCount > groups.length ? `the ${figure(groups.length)} commonest of ` : ''
  return (
    <div class="cx-errors">
      <div class="cx-bar">
        <b>Errors</b>
        <span class="cx-quiet">{cut + counted(groupCount, 'kind')}</span>
        {answer.retriable && retry.button}
        <span class="cx-end">
          <Expression python={expression} />
        </span>
      </div>
      {retry.panel}
      <ShortList label="Errors by message" most={3} items={items} />
    </div>
  )
}

function Summary({ group, where }: { group: ErrorGroup; where: string }) {
  const keys = group.keys.join(', ') + (group.records > group.keys.length ? ', …' : '')
  return (
    <>
      <Tally outcome="errors" count={group.records} />
      <span class="cx-error-text">
        <code>{group.code}</code> {group.message}{' '}
        {group.keys.length > 0 && (
          <span class="cx-quiet">
            {group.records === 1 ? 'key' : 'keys'} {keys}
          </span>
        )}
      </span>
      <span class="cx-link cx-cut">{where}</span>
      {group.location && (
        <code class="cx-source-line cx-cut">
          <span class="cx-quiet">{group.location}</span> {group.sourceLine?.trim()}
        </code>
      )}
    </>
  )
}
