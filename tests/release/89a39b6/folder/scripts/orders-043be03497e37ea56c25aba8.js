import { exports } from 'integrator-api'
function preMap(options) {
  const [{ rate }] = exports.run({ _id: 'eeeeeeeeeeeeeeeeeeeeeeee' }).data
  try { exports.run({ _id: 'ffffffffffffffffffffffff' }) } catch (error) { console.log(error.message) }
  return options.data.map(order => ({ data: { ...order, cents: order.total * rate * 100, apiKey: 'made-' + 'up-key' } }))
}
