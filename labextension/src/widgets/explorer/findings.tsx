import type { FindingSummary, Overview, StepSummary } from '../../generated/explorer'
import { FindingNotice, ShortList } from '../shared/controls'
import { counted } from '../shared/wording'
import { describePlace, type Place } from './place'

export function Findings({ overview, onGo }: { overview: Overview; onGo: (place: Place) => void }) {
  const { findings, steps } = overview
  if (!findings.length) return null
  const items = findings.map(finding => (
    <li class="cx-ruled">
      <FindingNotice finding={finding}>
        <Link {...finding} steps={steps} onGo={onGo} />
      </FindingNotice>
    </li>
  ))
  return (
    <div class="cx-findings">
      <ShortList label="Findings" items={items} />
    </div>
  )
}

/** The count is part of the link only if the link opens just those records. */
function Link(props: FindingSummary & { steps: StepSummary[]; onGo: (place: Place) => void }) {
  const { step, slot, tab, records, where, steps, onGo } = props
  const count = records ? `${counted(records, 'record')} ` : ''
  const opensThem = where !== '' || steps[step].stages.find(stage => stage.slot === slot)?.[tab] === records
  return (
    <span>
      {!opensThem && `${count}at `}
      <button class="cx-link" onClick={() => onGo({ step, slot, tab, where })}>
        {opensThem && `${count}at `}
        {describePlace(steps, { step, slot })}
      </button>
    </span>
  )
}
