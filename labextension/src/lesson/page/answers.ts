// What the learner has written and solved. The browser keeps it, if it is willing.
import { useEffect, useState } from 'preact/hooks'

export interface Answer {
  /** Left out while the cell is as it started. */
  code?: string
  solved?: boolean
}

// Every `file:` page may share one storage, so the path keeps two lessons apart.
const keyOf = (id: string) => `celigo-nb lesson ${location.pathname} ${id}`

const answers = new Map<string, Answer>()
const listeners = new Set<() => void>()
let refused = false

export const isStorageRefused = () => refused

export function answerTo(id: string): Answer {
  if (!answers.has(id)) answers.set(id, read(id))
  return answers.get(id)!
}

function read(id: string): Answer {
  try {
    const { code, solved } = JSON.parse(localStorage.getItem(keyOf(id)) ?? '{}') as Answer
    return { code: typeof code === 'string' ? code : undefined, solved: solved === true }
  } catch (error) {
    refused ||= error instanceof DOMException
    return {}
  }
}

export function keep(id: string, change: Answer): void {
  answers.set(id, { ...answerTo(id), ...change })
  try {
    localStorage.setItem(keyOf(id), JSON.stringify(answers.get(id)))
  } catch {
    refused = true
  }
  for (const listener of listeners) listener()
}

/** Draws the component again when any answer changes. */
export function useAnswers(): void {
  const [, setChanges] = useState(0)
  useEffect(() => {
    const listener = () => setChanges(count => count + 1)
    listeners.add(listener)
    return () => void listeners.delete(listener)
  }, [])
}
