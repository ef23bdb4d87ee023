import { parse, stringify } from '../../pipeline/json'
import { escapeJson, escapeMarkup, escapeUrl } from '../printing'
import { urlDecoded } from '../request'
import { text } from '../values'
import { type Helpers, misuse } from './helper'

export const encoding: Helpers = {
  base64Encode(value, from) {
    const bytes = this.rendering.library('bytes')
    return bytes.toText(bytes.from(text(value), text(from) || 'utf8'), 'base64')
  },
  base64Decode(value, to) {
    const bytes = this.rendering.library('bytes')
    return bytes.toText(bytes.from(text(value), 'base64'), text(to) || 'utf8')
  },
  encodeURI: value => escapeUrl(text(value)),
  decodeURI: value => urlDecoded(text(value)),
  htmlEncode: value => escapeMarkup(text(value)),
  htmlDecode(value) {
    return this.rendering.library('entities')(text(value))
  },
  jsonEncode: value => (typeof value === 'string' ? escapeJson(value) : value),
  jsonParse: value => (typeof value === 'string' ? parse(value) : value),
  jsonSerialize(value) {
    return value === undefined ? misuse(this, 'needs a value') : stringify(value)
  },
  stripProtocol: url => text(url).replace(/^[a-z][a-z\d+.-]*:(?=\/\/)/i, ''),
  stripQuerystring: url => text(url).split('?', 1)[0],
}
encoding.jsonStringify = encoding.jsonSerialize
