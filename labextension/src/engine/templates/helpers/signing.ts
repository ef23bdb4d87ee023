// The helpers that hash and sign.
import { escapeUrl } from '../printing'
import type { Rendering } from '../rendering'
import { parameters, type Request, requestOf, urlDecoded } from '../request'
import { text } from '../values'
import { type Helpers, misuse } from './helper'

// AWS Signature Version 4. The libraries for it need Node's crypto or WebCrypto, and V8 has neither.

type Credentials = Record<'key' | 'secret' | 'token' | 'region' | 'service', string>

const ALGORITHM = 'AWS4-HMAC-SHA256'
const AWS_HOST = /([^.]+)\.(?:([a-z]{2}-[a-z-]+-\d+)\.)?amazonaws\.com(?:\.cn)?(?::\d+)?$/

/** RFC 3986 leaves fewer characters alone than JavaScript does. */
const encoded = (part: string) =>
  escapeUrl(part).replace(/[!'()*]/g, mark => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`)

/** The default sort puts the NUL first, and so orders by name and then by value. */
const sortedPairs = (pairs: string[][], separator: string) =>
  pairs
    .map(pair => pair.join('\0'))
    .sort()
    .map(pair => pair.replace('\0', separator))

function signedHeaders(request: Request, token: string, now: number): Map<string, string> {
  const headers = new Map([
    ['host', request.host],
    ['x-amz-date', new Date(now).toISOString().replace(/[-:]|\.\d+/g, '')],
  ])
  if (token) headers.set('x-amz-security-token', token)
  for (const [name, value] of Object.entries(request.headers)) {
    headers.set(name.toLowerCase(), text(value).trim().replace(/\s+/g, ' '))
  }
  headers.delete('authorization')
  return headers
}

/** Every service but S3 encodes the path as it is sent, and so a second time. */
function canonicalPath(path: string, service: string): string {
  const segments = (path || '/').split('/').map(segment => encoded(urlDecoded(segment)))
  return (service === 's3' ? segments : segments.map(encoded)).join('/')
}

/** The value of the Authorization header. */
function awsAuthorization(rendering: Rendering, request: Request, credentials: Credentials): string {
  const [bytes, hashes] = [rendering.library('bytes'), rendering.library('hashes')]
  const digest = (message: string) => bytes.toText(hashes.hash('sha256', bytes.from(message)), 'hex')
  const sign = (key: Uint8Array, message: string) => hashes.hmac('sha256', key, bytes.from(message))

  const fromHost = AWS_HOST.exec(request.host)
  const service = credentials.service || (fromHost?.[1] ?? '')
  const region = credentials.region || (fromHost?.[2] ?? 'us-east-1')
  const headers = signedHeaders(request, credentials.token, rendering.now())
  const names = [...headers.keys()].sort().join(';')
  const canonicalRequest = [
    request.method.toUpperCase(),
    canonicalPath(request.path, service),
    sortedPairs(
      parameters(request.query).map(pair => pair.map(encoded)),
      '=',
    ).join('&'),
    ...sortedPairs([...headers], ':'),
    '',
    names,
    headers.get('x-amz-content-sha256') ?? digest(request.body),
  ].join('\n')

  const time = headers.get('x-amz-date')!
  const scope = [time.slice(0, 8), region, service, 'aws4_request']
  const key = scope.reduce(sign, bytes.from(`AWS4${credentials.secret}`))
  const signature = bytes.toText(
    sign(key, [ALGORITHM, time, scope.join('/'), digest(canonicalRequest)].join('\n')),
    'hex',
  )
  return `${ALGORITHM} Credential=${credentials.key}/${scope.join('/')}, SignedHeaders=${names}, Signature=${signature}`
}

export const signing: Helpers = {
  hash(algorithm, encoding, value) {
    const [bytes, { hash }] = [this.rendering.library('bytes'), this.rendering.library('hashes')]
    return bytes.toText(hash(text(algorithm), bytes.from(text(value))), text(encoding))
  },
  hmac(algorithm, key, encoding, value, keyEncoding) {
    const [bytes, { hmac }] = [this.rendering.library('bytes'), this.rendering.library('hashes')]
    const secret = bytes.from(text(key), text(keyEncoding) || 'utf8')
    return bytes.toText(hmac(text(algorithm), secret, bytes.from(text(value))), text(encoding))
  },
  aws4(key, secret, token, region, service) {
    const request = requestOf(this.rendering.root) ?? misuse(this, 'can only sign an HTTP request')
    return awsAuthorization(this.rendering, request, {
      key: text(key),
      secret: text(secret),
      token: text(token),
      region: text(region),
      service: text(service),
    })
  },
}
