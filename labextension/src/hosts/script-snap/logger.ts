// The Snap's `log`, an slf4j logger.
import { tell } from '../journal'
import { describe } from './java'

/** Values fill the `{}` of the message, and an exception that is left over follows it. */
function formatted(message: unknown, values: unknown[]): string {
  const text = describe(message).replaceAll('{}', hole => (values.length > 0 ? describe(values.shift()) : hole))
  return values.at(-1) instanceof Error ? `${text} ${describe(values.at(-1))}` : text
}

export const logger = Object.fromEntries(
  ['Trace', 'Debug', 'Info', 'Warn', 'Error'].flatMap((level): [string, unknown][] => [
    [
      level.toLowerCase(),
      (message: unknown, ...values: unknown[]) => tell('log', level.toUpperCase(), formatted(message, values)),
    ],
    [`is${level}Enabled`, () => true],
  ]),
)
