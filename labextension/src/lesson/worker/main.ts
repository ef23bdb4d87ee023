// The lesson's worker. It answers one request, with the engine, marking and debugger of the notebook.
// These four change the globals, which the engine takes note of as it loads.
import { listen, post } from './globals'
import '../../engine/utc'
import '../../engine/replay/looking'
import { removeTextDecoder } from '../../engine/replay/text-decoder'
import { parse, stringify } from '../../engine/pipeline/json'
import { debug } from './debugging'
import type { Reply, Request } from './messages'
import { resultOf } from './result'
import { Refused } from './running'

function replyTo(request: Request): Reply<unknown> {
  try {
    return { answer: request.debug ? debug(request, request.debug) : resultOf(request) }
  } catch (error) {
    if (error instanceof Refused) return { refusal: error.refusal }
    throw error
  }
}

removeTextDecoder()
listen(({ data }) => {
  const request = parse(data) as Request
  post(stringify('started' satisfies Reply<unknown>))
  post(stringify(replyTo(request)))
})
