import { useEffect, useState } from 'preact/hooks'
import type { Channel } from '../shared/kernel'
import type { Draft, Opened, Questions, Result } from './protocol'

interface Trial {
  tried: Draft
  result: Result
  version: number
  error?: string
}

/** Tries the draft whenever it changes. One question is open at a time, so fast typing builds no queue. */
export function useTrial(channel: Channel<Questions>, opened: Opened, draft: Draft) {
  const [trial, setTrial] = useState<Trial>({ tried: opened.draft, result: opened.result, version: 0 })
  const [asked, setAsked] = useState(opened.draft)
  useEffect(() => {
    if (asked !== trial.tried || asked === draft) return
    setAsked(draft)
    channel.ask('edit', { draft }).then(
      result => setTrial({ tried: draft, result, version: trial.version + 1 }),
      (error: Error) => setTrial({ ...trial, tried: draft, error: error.message }),
    )
  }, [draft, trial])
  return { ...trial, waiting: trial.tried !== draft }
}
