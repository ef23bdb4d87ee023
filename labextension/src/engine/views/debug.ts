// Builds the debug view from what a replay saw. celigo_nb/display/debugger/protocol.py documents the model.
import type { DebugLine, DebugModel, LineValue, Throw } from '../../generated/debugger'
import type { Happening, ReplayPage, Seen } from '../../generated/protocol'
import { cut, oneLine, tree } from './values'

const MAX_TEXT = 80
const MAX_UNFOLDED_TEXT = 1000
/** A value that JSON cannot hold, such as `undefined`: see replay/looking.ts. */
const MARKED = /"‹([^"›]*)›"/g

/** Its secrets are masked already. */
interface Replay {
  /** With no lines, loops or error yet. */
  model: DebugModel
  page: ReplayPage
  seen: Seen
  source: [number: number, text: string][]
}

function lineValue({ name, value, own, within }: Happening): LineValue {
  const text = oneLine(value).replace(MARKED, '$1')
  const unfolds = typeof value === 'object' && value ? Object.keys(value).length > 0 : text.length > MAX_TEXT
  const whole = unfolds ? tree(typeof value === 'string' ? cut(value, MAX_UNFOLDED_TEXT) : value) : null
  return { name, text: cut(text, MAX_TEXT), tree: whole, own, within }
}

function linesOf({ source, seen }: Replay): DebugLine[] {
  const [statements, reached] = [new Set(seen.statements), new Set(seen.reached)]
  const lines = source.map(([number, text]): DebugLine => {
    const ran = reached.has(number) || (statements.has(number) ? false : null)
    return { number, text, reached: ran, values: [], branches: [], logs: [] }
  })
  for (const each of seen.happenings) {
    const { kind, name, value, within } = each
    const line = lines[each.line - lines[0].number] ?? lines[0]
    if (kind === 'value') line.values.push(lineValue(each))
    else if (kind === 'branch') line.branches.push({ taken: value as boolean, within })
    else line.logs.push({ level: name, message: cut(value as string, MAX_UNFOLDED_TEXT), within })
  }
  return lines
}

function throwIn({ page, seen: { thrown } }: Replay): Throw | null {
  if (!thrown) return null
  const { line, message, record, within } = thrown
  const key = record === null ? null : page.keys[record]
  // It stands beside this record's values, which may not be at fault.
  const isOwn = record === null || record === page.watched
  return {
    line,
    message,
    cause: isOwn ? thrown.cause : `${thrown.cause || 'It threw'} for record "${key}"`,
    key,
    within,
  }
}

function* remarksOn({ page, seen }: Replay): Generator<string> {
  if (seen.inHand !== 'own' && !page.perRecord && page.count > 1) {
    yield seen.inHand === 'others'
      ? 'The script did not get to this record, so only what it did for the whole page shows.'
      : 'The script took no single record in hand, so the values are those of the whole page.'
  }
  for (const message of seen.errors) yield `The hook failed this record: ${message}`
  if (seen.cut) yield 'There were too many values to keep, so later turns have none.'
}

export function debugModel(replay: Replay): DebugModel {
  const { model, seen } = replay
  const error = throwIn(replay)
  const remarks = [...model.remarks, ...remarksOn(replay)]
  return { ...model, lines: linesOf(replay), loops: seen.loops, error, remarks }
}
