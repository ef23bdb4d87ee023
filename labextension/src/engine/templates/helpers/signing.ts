import { requestOf } from '../request'
import { text } from '../values'
import { awsAuthorization } from './aws-signature'
import { type Helpers, misuse } from './helper'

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
