// For one step, each record's children stand in for it. Then they go back where they came from.
import { type Entry, errorsOf, isFailed } from '../entry'
import type { Environment } from '../environment'
import { Fault } from '../fault'
import { isEmpty, isObject, type Json, type JsonObject, kindOf, parse, put, valueAt } from '../json'
import type { StagePlan } from '../plan'
import { Snapshot } from '../snapshot'
import { ascend, descend, positionsIn } from '../state'
import type { Stage, Visit } from '../visit'
import { resumeRecord } from './exit'

const failure = (detail: string) =>
  new Fault('oneToMany_error', `Failed to extract child records from oneToMany import data. ${detail}`)

function childrenOf(visit: Visit, entry: Entry, path: string[]): Json[] {
  const index = () => visit.entries.indexOf(entry)
  const record = entry.current.take()
  if (path.length === 0) {
    if (Array.isArray(record)) return record
    throw failure(`Record at index ${index()} was not an array, and no PathToMany was provided`)
  }
  const elements = Array.isArray(record) ? undefined : valueAt(record, path)
  if (elements === undefined) visit.finding('no-children')
  if (isEmpty(elements)) return []
  if (!Array.isArray(elements)) throw failure(`Record at index ${index()} has ${kindOf(elements)} at PathToMany`)
  delete (valueAt(record, path.slice(0, -1)) as JsonObject)[path.at(-1)!]
  return elements.map(element => (isObject(element) ? { ...element, _PARENT: record } : element))
}

export function fanOut({ path }: StagePlan<'fanOut'>): Stage {
  return {
    runsEmpty: true,
    run(visit) {
      const children: Entry[] = []
      const positions = positionsIn(visit.work)
      visit.each(parent => {
        const retried = parent.retriedChildren
        const records = retried?.map(([, text]) => parse(text) as Json) ?? childrenOf(visit, parent, path)
        if (records.length === 0) return visit.absorb(parent)
        parent.countedByChildren = true
        visit.added(records.length - 1)
        records.forEach((record, at) => {
          const child = parent.derive(Snapshot.of(record), positions.get(parent)!)
          child.child = retried?.[at][0] ?? at
          const input = at === 0 ? parent.current : null
          children.push(child)
          if (typeof record === 'object' && record !== null) visit.pass(child, child.current, input)
          else visit.fail(child, [failure(`Child ${at} is ${kindOf(record)}, not a record`).error], input)
        })
      })
      descend(visit.work, children)
    },
    failPage(visit, error) {
      visit.failAll(error)
      descend(visit.work, [])
    },
  }
}

function withChildren(parent: Entry, children: Entry[], path: string[]): Snapshot {
  if (!parent.retriedChildren && children.every(child => child.current === child.entered)) return parent.current
  const record = parent.current.take()
  const elements = valueAt(record, path) as Json[]
  children.forEach(child => {
    const at = child.child!
    const element = child.current.take()
    if (isObject(element) && path.length > 0) {
      // An element that had a _PARENT of its own gets it back.
      const own = valueAt(elements[at], ['_PARENT'])
      if (own === undefined) delete element._PARENT
      else put(element, '_PARENT', own)
    }
    elements[at] = element
  })
  return Snapshot.owning(record)
}

export function rejoin(plan: StagePlan<'rejoin'>, { run, step }: Environment): Stage {
  return {
    run(visit) {
      const { work } = visit
      const families = ascend(work)
      work.entries.forEach((parent, at) => {
        const children = families.get(at) ?? []
        const failed = children.filter(isFailed)
        for (const child of children) run.settle(work.step, child)
        parent.current = withChildren(parent, children, plan.path)
        parent.response = (failed[0] ?? children[0])?.response ?? null
        parent.written = children.some(child => child.written)
        if (failed.length > 0) {
          parent.childErrors = failed.flatMap(errorsOf)
          run.recorder.family(parent)
        }
        resumeRecord(parent, step, plan.proceedOnFailure)
      })
    },
  }
}
