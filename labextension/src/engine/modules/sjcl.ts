import sjcl from 'sjcl'

// A bare V8 has no source of entropy, and sjcl refuses to encrypt without one.
const words = Array.from({ length: 32 }, () => (Math.random() * 2 ** 32) | 0)
sjcl.random.addEntropy(words, 1024, 'Math.random')

export default sjcl
