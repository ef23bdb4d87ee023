// Reads a user's scripts, templates and patterns without running them. Lives in a context of its own, apart from every run.
// It also builds the views that a lesson shares with a notebook.
import { helperNames, templateProblem } from '../templates/syntax'
import { debugModel } from '../views/debug'
import { mark } from '../views/marking'
import { Problem, unwrapModule } from './module-syntax'
import { ranOutOfStack } from './parse-errors'
import { chooseFunction, examine, parseScript } from './script'
import { suspectsIn } from './suspects'

function findSuspects(source: string) {
  try {
    const { code, imports } = unwrapModule(source, parseScript(source))
    return suspectsIn(
      parseScript(code),
      imports.flatMap(each => each.local ?? []),
    )
  } catch (error) {
    if (ranOutOfStack(error) || error instanceof Problem) return null
    throw error
  }
}

function patternProblem(pattern: string): string | null {
  try {
    new RegExp(pattern)
    return null
  } catch (error) {
    return (error as Error).message
  }
}

function overJson<Argument>(read: (argument: Argument) => unknown) {
  return (json: string) => JSON.stringify(read(JSON.parse(json) as Argument))
}

export const script = overJson(examine)
export const suspects = overJson(findSuspects)
export const template = overJson(templateProblem)
export const helpers = overJson(helperNames)
export const pattern = overJson(patternProblem)
export const entryPoint = overJson(chooseFunction)
export const marking = overJson(mark)
export const debugView = overJson(debugModel)
