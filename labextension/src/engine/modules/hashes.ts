import { hmac } from '@noble/hashes/hmac.js'
import { md5, ripemd160, sha1 } from '@noble/hashes/legacy.js'
import { sha224, sha256, sha384, sha512, sha512_224, sha512_256 } from '@noble/hashes/sha2.js'
import type { CHash } from '@noble/hashes/utils.js'

const ALGORITHMS = new Map<string, CHash>(
  Object.entries({ md5, ripemd160, sha1, sha224, sha256, sha384, sha512, sha512_224, sha512_256 }),
)

/** By any of OpenSSL's spellings: `sha256`, `SHA-256`, `RSA-SHA256`, `sha512/256`. */
function named(name: string): CHash {
  const plain = name.toLowerCase().replace(/^rsa-/, '').replace('sha-', 'sha').replace(/[-/]/, '_')
  const algorithm = ALGORITHMS.get(plain)
  if (!algorithm) throw new Error(`Digest method not supported: ${name}`)
  return algorithm
}

export default {
  hash: (algorithm: string, message: Uint8Array): Uint8Array => named(algorithm)(message),
  hmac: (algorithm: string, key: Uint8Array, message: Uint8Array): Uint8Array => hmac(named(algorithm), key, message),
}
