import { Buffer } from 'buffer'

/** Text to bytes and back, in Node's encodings. The library predates `base64url`, but reads it as `base64`. */
export default {
  from: (text: string, encoding = 'utf8'): Uint8Array =>
    Buffer.from(text, encoding === 'base64url' ? 'base64' : encoding),
  toText: (bytes: Uint8Array, encoding = 'utf8'): string =>
    encoding === 'base64url'
      ? Buffer.from(bytes).toString('base64').replaceAll('+', '-').replaceAll('/', '_').replaceAll('=', '')
      : Buffer.from(bytes).toString(encoding),
}
