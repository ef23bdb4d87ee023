import { ShortList } from '../shared/controls'
import { Icon } from '../shared/icon'
import { counted } from '../shared/wording'
import { describePlace, type Place } from './place'
import type { Overview } from './protocol'

export function Findings({
  overview: { findings, steps },
  onGo,
}: {
  overview: Overview
  onGo: (place: Place) => void
}) {
  const items = findings.map(({ code, step, slot, tab, records, message, fix }) => (
    <li class="cx-notice cx-warning">
      <Icon name="warning" />
      <div>
        <div class="cx-bar">
          <b>{code}</b>
          <button class="cx-link" onClick={() => onGo({ step, slot, tab })}>
            {records ? `${counted(records, 'record')} at ` : 'at '}
            {describePlace(steps, { step, slot })}
          </button>
        </div>
        <p>
          {message} <span class="cx-quiet">Fix: {fix}</span>
        </p>
      </div>
    </li>
  ))
  return (
    <div class="cx-findings">
      <ShortList label="Findings" most={3} items={items} />
    </div>
  )
}
