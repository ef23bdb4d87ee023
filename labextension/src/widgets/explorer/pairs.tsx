import type { Pairs } from '../../generated/explorer'
import { Expression } from '../shared/expression'

/** The first records of a template or a mapping that was tried alone, each beside its result. */
export function Results({ pairs }: { pairs: Pairs }) {
  return (
    <div class="cx-section">
      <div class="cx-bar">
        <b>Results</b>
        <span class="cx-quiet">{pairs.note}</span>
        <span class="cx-end">
          <Expression python={pairs.expression} />
        </span>
      </div>
      <div class="cx-pairs" role="region" aria-label="Results" tabIndex={0}>
        <table>
          <thead>
            <tr>
              <th>Trace key</th>
              <th>Record</th>
              <th>Result</th>
            </tr>
          </thead>
          <tbody>
            {pairs.rows.map(({ key, record, result, failed }) => (
              <tr>
                <td>{key}</td>
                <td>
                  <code class="cx-quiet">{record}</code>
                </td>
                <td>
                  {failed && <b>Error: </b>}
                  <code>{result}</code>
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </div>
  )
}
