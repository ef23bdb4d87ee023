import type { RowQuestion } from '../../generated/explorer'
import { Expression } from '../shared/expression'
import { formatCount } from '../shared/wording'
import { useAnswer } from './ask'

const TONES = { added: 'cx-good', removed: 'cx-error', retyped: 'cx-warning', changed: '' }

/** The fields that a stage added, removed, retyped or gave another value, each with a record to follow. */
export function Changes({ slot, onFollow }: { slot: number; onFollow: (row: RowQuestion) => void }) {
  const { answer, error } = useAnswer('changes', { slot })
  if (!answer) return <p class="cx-blank">{error ?? 'Comparing…'}</p>
  const { summary, fields, fieldCount, expression } = answer
  return (
    <div class="cx-table">
      <p class="cx-bar">
        {summary}
        {fieldCount > fields.length && ` Showing ${fields.length} of ${formatCount(fieldCount)} rows.`}
      </p>
      {fields.length > 0 && (
        <div class="cx-field-changes">
          <table aria-label="What changed">
            <tr>
              {['Field', 'Change', 'Records', 'Type', 'First in'].map(name => (
                <th scope="col">{name}</th>
              ))}
            </tr>
            {fields.map(({ field, change, records, types, key, row }) => (
              <tr>
                <td>
                  <code>{field}</code>
                </td>
                <td class={TONES[change]}>{change}</td>
                <td>{formatCount(records)}</td>
                <td>{types}</td>
                <td>
                  <button
                    class="cx-link"
                    title="Follow this record"
                    onClick={() => onFollow({ slot, tab: 'output', row })}
                  >
                    {key}
                  </button>
                </td>
              </tr>
            ))}
          </table>
        </div>
      )}
      <Expression python={expression} />
    </div>
  )
}
