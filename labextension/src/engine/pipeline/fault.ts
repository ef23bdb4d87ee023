import { asText, isEmpty, isObject, type Json, parse, stringify } from './json'

/** An error as the platform stores it against a record. Without a `source` it takes its stage's. */
export interface RecordError {
  code: string
  message: string
  source?: string
  location?: string
  /** Of a throw: the script's own frames, a line each. */
  stack?: string
  /** From a destination: its status, and what it classified the error as. */
  status?: Json
  classification?: Json
  /** Of a template that is tried alone: the text that is no JSON. */
  rendered?: string
  /** Further errors of the same answer, since a stage fails a record by throwing one. */
  more?: RecordError[]
}

/** The fields of an error that a script is shown. */
export const forScript = ({ code, message, source }: RecordError) => ({ code, message, source })

const MAX_MESSAGE = 10_000

export function shortened(text: string, limit = MAX_MESSAGE): string {
  return (text.length > limit ? `${text.slice(0, limit)}… (${text.length} characters)` : text).toWellFormed()
}

/** Thrown inside a stage to fail the record, or the page, that it is working on. */
export class Fault extends Error {
  readonly error: RecordError

  constructor(code: string, message: string, location?: string, stack?: string) {
    super(message)
    this.error = { code, message: shortened(message), location, stack }
  }

  static of(error: RecordError): Fault {
    const fault = new Fault(error.code, error.message)
    Object.assign(fault.error, error, { message: fault.error.message })
    return fault
  }
}

/** The error that a caught Fault carries. Anything else is the engine's own failure, and is thrown on. */
export function errorOf(thrown: unknown): RecordError {
  if (thrown instanceof Fault) return thrown.error
  throw thrown
}

export function invalidResponse(message: string): Fault {
  return new Fault('invalid_extension_response', message)
}

/** The errors that a script or a response reports, in whatever shape it wrote them. */
export function reportedErrors(reported: unknown): RecordError[] {
  if (!reported || (Array.isArray(reported) && reported.length === 0)) return []
  return (parse(stringify(Array.isArray(reported) ? reported : [reported])) as Json[]).map(reportedError)
}

const reportedText = (value: Json | undefined) => (isEmpty(value) ? undefined : shortened(asText(value)))

export function reportedError(error: Json): RecordError {
  if (!isObject(error)) return { code: '', message: reportedText(error) ?? '' }
  const { code, message, source } = error
  return { code: reportedText(code) ?? '', message: reportedText(message) ?? '', source: reportedText(source) }
}
