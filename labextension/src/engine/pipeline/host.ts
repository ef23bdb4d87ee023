// The engine's side of the memory that it shares with the worker's supervisor (celigo_nb/engine/supervisor.py).
import { parse, stringify } from './json'

const [TICK, IN_SCRIPT, SLOT, FIRST_ID, LENGTH, MORE] = [0, 1, 2, 3, 4, 5]
const CONTROL_BYTES = 32
const TEXT_UNITS = 1 << 18

export const memory = new SharedArrayBuffer(CONTROL_BYTES + 2 * TEXT_UNITS)
const control = new Int32Array(memory, 0, CONTROL_BYTES / 4)
const units = new Uint16Array(memory, CONTROL_BYTES)

/** Publishes the stage and page in progress, which take the blame if time runs out. */
export function enterStage(slot: number, firstId: number): void {
  control[SLOT] = slot
  control[FIRST_ID] = firstId
  control[TICK]++
}

/** Shows that the engine's own work is getting on, so that a large page is not taken for a hang. */
export function heartbeat(): void {
  if (!control[IN_SCRIPT]) control[TICK]++
}

/** Starts or stops the clock on a call of a user's function. */
export function setInScript(inside: boolean): void {
  control[TICK]++
  control[IN_SCRIPT] = inside ? 1 : 0
}

let yieldTurn: () => void

/** The worker gives a function that returns once Python has read the shared memory, or written to it. */
export function connect(callPython: () => void): void {
  yieldTurn = callPython
}

let answerInPlace: ((request: string) => string) | undefined

/** A lesson has no Python, so a function of its own answers. Both texts are JSON. */
export function answerWith(answer: (request: string) => string): void {
  answerInPlace = answer
}

export type Question = { kind: string } & Record<string, unknown>

/**
 * Asks Python and waits for its answer. Text longer than the buffer crosses in pieces.
 * `records` are JSON already, so each follows on a line of its own.
 */
export function ask(request: Question, records?: string[]): unknown {
  if (answerInPlace) return parse(answerInPlace(stringify({ ...request, records })))
  const text = records?.length ? [stringify(request)].concat(records).join('\n') : stringify(request)
  for (let start = 0; start < text.length; start += TEXT_UNITS) {
    const length = text.length - start < TEXT_UNITS ? text.length - start : TEXT_UNITS
    for (let at = 0; at < length; at++) units[at] = text.charCodeAt(start + at)
    control[LENGTH] = length
    control[MORE] = start + length < text.length ? 1 : 0
    yieldTurn()
  }
  let answer = ''
  for (;;) {
    for (let start = 0; start < control[LENGTH]; start += 8192) {
      const piece = units.subarray(start, Math.min(start + 8192, control[LENGTH]))
      answer += String.fromCharCode.apply(null, piece as unknown as number[])
    }
    if (!control[MORE]) return parse(answer)
    yieldTurn()
  }
}
