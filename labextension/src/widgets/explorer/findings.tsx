import type { Overview } from '../../generated/explorer'
import { Notice, ShortList } from '../shared/controls'
import { counted } from '../shared/wording'
import { describePlace, type Place } from './place'

export function Findings({ overview, onGo }: { overview: Overview; onGo: (place: Place) => void }) {
  const { findings, steps } = overview
  if (!findings.length) return null
  const items = findings.map(({ code, step, slot, tab, records, message, fix }) => (
    <li class="cx-ruled">
      <Notice tone="warning">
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
      </Notice>
    </li>
  ))
  return (
    <div class="cx-findings">
      <ShortList label="Findings" items={items} />
    </div>
  )
}
