import { useEffect, useState } from 'preact/hooks'
import type { Catalogue, Channel } from './channel'

interface Outcome<Question, Answer> {
  /** While `waiting`, this is still the answer to the question before, which is `answered`. */
  answer?: Answer
  answered?: Question
  error?: string
}

/** Asks whenever the question changes. An answer to an earlier question is discarded. */
export function useAnswer<Q extends Catalogue<Q>, Name extends keyof Q & string>(
  channel: Channel<Q>,
  name: Name,
  question: Q[Name][0],
): Outcome<Q[Name][0], Q[Name][1]> & { waiting: boolean } {
  const wording = JSON.stringify([name, question])
  const [outcome, setOutcome] = useState<Outcome<Q[Name][0], Q[Name][1]> & { wording?: string }>({})
  useEffect(() => {
    let current = true
    channel.ask(name, question).then(
      answer => current && setOutcome({ wording, answer, answered: question }),
      (error: Error) => current && setOutcome({ wording, error: error.message }),
    )
    return () => {
      current = false
    }
  }, [channel, wording])
  return { ...outcome, waiting: outcome.wording !== wording }
}
