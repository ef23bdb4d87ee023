// `dataURITemplate`: the link to a record in its application, which the record's errors keep.
import type { Entry } from './entry'
import { type Environment, rootOf } from './environment'
import { errorOf } from './fault'
import type { Json } from './json'
import { Lookups } from './mappers/lookups'

/** A link is no reason to fail a record, so a template that fails gives none, and a finding. */
export function compileLink(template: string, environment: Environment) {
  const render = environment.template(template, 'text', new Lookups([], environment))
  return (record: Json, entry: Entry): string | undefined => {
    try {
      return render(environment.withBareNames(record, rootOf(record)), entry).toWellFormed() || undefined
    } catch (thrown) {
      environment.run.visit.finding('data-uri-fails', 1, errorOf(thrown).message)
    }
  }
}
