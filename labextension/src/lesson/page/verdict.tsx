// What a run comes to: an exercise's marking or a hook's counts, with the findings.
import type { MarkingBlock, MarkingCell } from '../../generated/live'
import { FindingNotice, Notice } from '../../widgets/shared/controls'
import { counted, formatCount } from '../../widgets/shared/wording'
import type { Fate, RunResult } from '../worker/client'

const TONES: Partial<Record<Fate['outcome'], string>> = {
  passed: 'cx-good',
  failed: 'cx-error',
  dropped: 'cx-warning',
  unanswered: 'cx-warning',
}

export function Verdict({ run: { marking, fates, findings, remarks } }: { run: RunResult }) {
  return (
    <>
      {marking ? <Blocks blocks={marking.verdict} /> : <Counts fates={fates} />}
      {remarks.map(remark => (
        <Notice tone="warning">{remark}</Notice>
      ))}
      {findings.map(finding => (
        <FindingNotice finding={finding}>
          {finding.records > 0 && <span class="cx-quiet">{counted(finding.records, 'record')}</span>}
        </FindingNotice>
      ))}
      {marking && marking.advice.length > 0 && <Blocks blocks={marking.advice} />}
    </>
  )
}

function Counts({ fates }: { fates: Fate[] }) {
  const alike = new Map<string, Fate[]>()
  for (const fate of fates) alike.set(fate.description, [...(alike.get(fate.description) ?? []), fate])
  return (
    <p class="cx-section cx-bar">
      <b>{counted(fates.length, 'record')}:</b>
      {[...alike].map(([description, { length, 0: first }]) => (
        <b class={TONES[first.outcome]}>{`${formatCount(length)} ${description}`}</b>
      ))}
    </p>
  )
}

function Blocks({ blocks }: { blocks: MarkingBlock[] }) {
  return <div class="cx-section lesson-marking">{blocks.map(Block)}</div>
}

function Block({ kind, rows: [first, ...rest] }: MarkingBlock) {
  switch (kind) {
    case 'line':
    case 'heading':
      return <p>{first.map(cell => [Words(cell), ' '])}</p>
    case 'code':
      return <pre class="cx-text cx-shaded">{first[0].text}</pre>
    case 'folded':
      return [<p>{first[0].text}:</p>, <pre class="cx-text cx-shaded">{first[1].text}</pre>]
    case 'table':
      return (
        <table>
          <tr>
            {first.map(cell => (
              <th scope="col">{cell.text}</th>
            ))}
          </tr>
          {rest.map(row => (
            <tr>
              {row.map(cell => (
                <td>{Words(cell)}</td>
              ))}
            </tr>
          ))}
        </table>
      )
  }
}

function Words({ text, tone }: MarkingCell) {
  if (tone === 'good' || tone === 'error') return <b class={`cx-${tone}`}>{text}</b>
  return tone === 'strong' ? <b>{text}</b> : <span class={tone === 'quiet' ? 'cx-quiet' : undefined}>{text}</span>
}
