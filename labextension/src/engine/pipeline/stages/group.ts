// `groupByFields`: adjacent rows with equal keys become one record, a bare array of them.
import type { Entry } from '../entry'
import type { Environment } from '../environment'
import { hasOwn, isEmpty, isObject, stringify, valueAt } from '../json'
import type { StagePlan } from '../plan'
import { MAX_BYTES, Snapshot } from '../snapshot'
import { emptyGroup, type OpenGroup } from '../state'
import { type Stage, tooLargeError, type Visit } from '../visit'

/** What neighbours must share, or null for a row that stands alone. */
function keyOf(entry: Entry, { fields, groupEmpty }: StagePlan<'group'>): string | null {
  const row = entry.current.read()
  const values = fields.map(({ name, path }) => (isObject(row) && hasOwn(row, name) ? row[name] : valueAt(row, path)))
  if (!groupEmpty && values.every(isEmpty)) return null
  return stringify([entry.parent, ...values.map(value => (isEmpty(value) ? null : value))])
}

function close(visit: Visit, group: OpenGroup, into: Entry[]): void {
  const rows = group.rows.splice(0)
  if (rows.length === 0) return
  const [first] = rows
  const record = new Snapshot(`[${rows.map(row => row.current.text).join()}]`)
  const isSource = first.parent < 0
  const entry = isSource ? visit.run.admit(first.key, record) : first.derive(record, first.parent, first.entered)
  for (const row of rows) {
    visit.absorb(row)
    // Tracing any of its rows leads on to the group.
    if (isSource && row.key !== first.key) visit.run.recorder.alias(entry, row.key)
  }
  if (!isSource) entry.latest = rows.at(-1)!.latest
  visit.added()
  visit.pass(entry, record, null)
  into.push(entry)
}

export function group(plan: StagePlan<'group'>, { run, step }: Environment): Stage {
  return {
    runsEmpty: true,
    run(visit) {
      const { work } = visit
      // A source's last group stays open, because the next rows may belong to it.
      const open = step.kind === 'source' ? run.state.reading.group : emptyGroup()
      const onward: Entry[] = []
      for (const entry of work.entries) {
        if (entry.stopped) {
          onward.push(entry)
          continue
        }
        const key = keyOf(entry, plan)
        if (key === null || key !== open.key) {
          close(visit, open, onward)
          Object.assign(open, { key, bytes: 0 })
        }
        if (open.bytes > MAX_BYTES) {
          // The group has failed already; the rest of it must not go on as if it were whole.
          visit.fail(entry, [tooLargeError(open.bytes)])
          onward.push(entry)
          continue
        }
        open.rows.push(entry)
        open.bytes += entry.current.bytes
        if (open.bytes > MAX_BYTES) close(visit, open, onward)
      }
      if (work.last || step.kind !== 'source') close(visit, open, onward)
      work.entries = onward
    },
  }
}
