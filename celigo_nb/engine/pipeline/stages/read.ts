import type { Stage } from '../visit'

export function read(): Stage {
  return { run: visit => visit.each(entry => visit.pass(entry)) }
}
