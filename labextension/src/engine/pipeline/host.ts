// The engine's side of the memory that it shares with the worker's supervisor (celigo_nb/engine/supervisor.py).
import { parse, stringify } from './json'

const [TICK, IN_SCRIPT, SLOT, FIRST_ID, TURN, LENGTH, MORE] = [0, 1, 2, 3, 4, 5, 6]
const [ENGINE_TURN, HOST_TURN] = [0, 1]
const CONTROL_BYTES = 32
const TEXT_UNITS = 1 << 18

export const memory = new SharedArrayBuffer(CONTROL_BYTES + 2 * TEXT_UNITS)
const control = new Int32Array(memory, 0, CONTROL_BYTES / 4)
const units = new Uint16Array(memory, CONTROL_BYTES)
const { load, store, wait } = Atomics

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

function yieldTurn(): void {
  store(control, TURN, HOST_TURN)
  // Python cannot wake a V8 waiter, so look again after ever longer naps.
  for (let nap = 0.02; load(control, TURN) !== ENGINE_TURN; nap = nap < 2 ? nap * 1.2 : nap) {
    wait(control, TURN, HOST_TURN, nap)
  }
}

let answerInPlace: ((request: string) => string) | undefined

/** A lesson has no Python, so a function of its own answers. Both texts are JSON. */
export function answerWith(answer: (request: string) => string): void {
  answerInPlace = answer
}

/** Asks Python and waits for its answer. Text longer than the buffer crosses in pieces. */
export function ask(request: { kind: string } & Record<string, unknown>): unknown {
  const text = stringify(request)
  if (answerInPlace) return parse(answerInPlace(text))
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
