import type { ErrorGroup, StepSummary } from '../../generated/explorer'
import { ShortList } from '../shared/controls'
import { Expression } from '../shared/expression'
import { counted, formatCount } from '../shared/wording'
import { useAnswer } from './ask'
import { Tally } from './controls'
import { Culprits } from './culprits'
import { DebugButton } from './debug-button'
import { describePlace, type Place } from './place'
import { useRetry } from './retry'

/** A run's errors, grouped by code, message and script line, with the button that retries them. */
export function ErrorGroups({ steps, onGo }: { steps: StepSummary[]; onGo: (place: Place) => void }) {
  const { answer, error } = useAnswer('errors', {})
  const retry = useRetry()
  if (error) return <p class="cx-section cx-quiet">Errors by message: {error}</p>
  if (!answer?.groups.length) return null
  const { groups, groupCount, expression } = answer

  function item(group: ErrorGroup) {
    const keys = group.keys.join(', ')
    const more = group.records > group.keys.length ? ', …' : ''
    return (
      <li key={group.group} class="cx-row cx-error-row">
        <button
          class="cx-error-group"
          onClick={() => onGo({ step: group.step, slot: group.slot, tab: 'errors', group })}
        >
          <Tally outcome="errors" count={group.records} />
          <span class="cx-error-text">
            <code>{group.code}</code> {group.message}{' '}
            {keys && <span class="cx-quiet">{`${group.records === 1 ? 'key' : 'keys'} ${keys}${more}`}</span>}
          </span>
          <span class="cx-link cx-cut">{describePlace(steps, group)}</span>
          {group.location && (
            <code class="cx-source-line cx-cut">
              <span class="cx-quiet">{group.location}</span> {group.sourceLine?.trim()}
            </code>
          )}
          {group.code === 'script_error' && <Culprits group={group.group} />}
        </button>
        {group.records > 0 && <DebugButton slot={group.slot} opening={{ group: group.group, culprit: true }} />}
      </li>
    )
  }

  const cut = groupCount > groups.length ? `the ${formatCount(groups.length)} commonest of ` : ''
  return (
    <div class="cx-section">
      <div class="cx-bar">
        <b>Errors</b>
        <span class="cx-quiet">{cut + counted(groupCount, 'kind')}</span>
        {answer.retriable && retry.button}
        <span class="cx-end">
          <Expression python={expression} />
        </span>
      </div>
      {retry.panel}
      <ShortList label="Errors by message" items={groups.map(item)} />
    </div>
  )
}
