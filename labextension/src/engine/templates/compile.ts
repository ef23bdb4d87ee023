import Handlebars from 'handlebars/dist/cjs/handlebars'
import { shortened } from '../pipeline/fault'
import type { CompileTemplate, TemplateCalls } from '../pipeline/template-contract'
import { HELPERS } from './helpers'
import { PARSE_ERROR, type Place, PLACES, type Printer, printers } from './printing'
import { Rendering, StepError } from './rendering'
import { ParsedTemplate } from './syntax'

const MAX_QUOTED = 300

// Handlebars wraps every registered helper anew for each rendering, so a template is handed only those it calls.
Handlebars.unregisterHelper('log')
Handlebars.unregisterHelper('lookup')
const NOT_HELPERS = { log: false, helperMissing: false, blockHelperMissing: false }

function build(source: string, place: Place): (rendering: Rendering) => string {
  const { program, called } = new ParsedTemplate(source)
  let rendering: Rendering
  const bound = (name: string): Handlebars.HelperDelegate => {
    const helper = HELPERS.get(name)
    if (!helper) return printers(place)[name as Printer]
    return function (this: unknown, ...values: unknown[]) {
      const options = values.pop() as Handlebars.HelperOptions
      return helper.apply({ name, context: this, options, rendering }, values)
    }
  }
  const template = Handlebars.compile(program, {
    knownHelpers: { ...NOT_HELPERS, ...Object.fromEntries([...called].map(name => [name, true])) },
    knownHelpersOnly: true,
  })
  const options: Handlebars.RuntimeOptions = {
    helpers: Object.fromEntries([...called].map(name => [name, bound(name)])),
    allowProtoMethodsByDefault: false,
    allowProtoPropertiesByDefault: false,
  }
  // Scripts share this context, and what they add to Object.prototype must not pass for an option.
  Object.setPrototypeOf(options, null)
  const readsLookups = source.includes('lookup')
  const readsRequest = /h(ash|mac)Options/.test(source)
  return next => {
    rendering = next
    if (readsLookups) rendering.offerLookups()
    if (readsRequest) rendering.offerRequestOptions()
    return template(rendering.root, options)
  }
}

export const compileTemplate: CompileTemplate = (source, placeName) => {
  if (!source.includes('{{')) return () => source
  const place = PLACES[placeName]
  const fault = (calls: TemplateCalls, code: string, error: unknown) =>
    calls.fault(
      code,
      `Failed to generate ${place.product} from template: ${shortened(source, MAX_QUOTED)}. ` +
        `Details: ${(error as Error).message}`,
    )
  let render: (rendering: Rendering) => string
  try {
    render = build(source, place)
  } catch (error) {
    return (_, calls) => {
      throw fault(calls, PARSE_ERROR, error)
    }
  }
  return (root, calls) => {
    try {
      return render(new Rendering(root, calls))
    } catch (error) {
      throw error instanceof StepError ? error.cause : fault(calls, place.code, error)
    }
  }
}
