// The request that a step has rendered so far, as the signing helpers need it.
import { isObject, type Json, type JsonObject, valueAt } from '../pipeline/json'
import { text } from './values'

export interface Request {
  method: string
  /** The connection's base, then the relative URI. */
  uri: string
  baseURI: string
  host: string
  path: string
  query: string
  headers: JsonObject
  body: string
}

const ORIGIN = /^[a-z][a-z\d+.-]*:\/\/([^/?#]*)/i

/** Text that is not valid URL encoding stays as it is. */
export function urlDecoded(encoded: string): string {
  try {
    return decodeURIComponent(encoded)
  } catch {
    return encoded
  }
}

export function parameters(query: string): [string, string][] {
  return query
    .split('&')
    .filter(Boolean)
    .map(pair => {
      const [name, ...value] = pair.replaceAll('+', ' ').split('=')
      return [urlDecoded(name), urlDecoded(value.join('='))]
    })
}

export function requestOf(root: object): Request | undefined {
  const request = valueAt(root as Json, ['request'])
  if (!isObject(request)) return undefined
  const field = (name: string) => valueAt(request, [name])
  const given = text(field('uri'))
  const base = text(valueAt(root as Json, ['connection', 'http', 'baseURI']))
  const joined = base && given && !ORIGIN.test(given)
  const uri = joined ? `${base.replace(/\/$/, '')}/${given.replace(/^\//, '')}` : given || base
  const [origin, host] = ORIGIN.exec(uri) ?? ['', '']
  const [path, ...query] = uri.slice(origin.length).split('#')[0].split('?')
  const headers = field('headers')
  return {
    method: text(field('method')),
    uri,
    baseURI: base && uri.startsWith(base) ? base : origin,
    host,
    path,
    query: query.join('?'),
    headers: isObject(headers) ? headers : {},
    body: text(field('body')),
  }
}

/** What templates know as `hashOptions` and `hmacOptions`. */
export function requestOptions(root: object): JsonObject | undefined {
  const request = requestOf(root)
  if (!request) return undefined
  const { method, uri, baseURI, query, headers, body } = request
  const urlParameters = parameters(query)
  return {
    method,
    headers,
    body,
    bodyParametersMap: Object.fromEntries(/^[^\s{[<]*=/.test(body) ? parameters(body) : []),
    http: { encrypted: valueAt(root as Json, ['connection', 'http', 'encrypted']) ?? {} },
    URI: uri,
    baseURI,
    relativeURI: uri.slice(baseURI.length).split('?')[0],
    urlParameters: query,
    urlParametersMap: Object.fromEntries(urlParameters),
    orderedQueryParams: urlParameters
      .filter(([name]) => name !== 'sign' && name !== 'access_token')
      .sort(([first], [second]) => Number(first > second) - Number(first < second))
      .map(([name, value]) => name + value)
      .join(''),
  }
}
