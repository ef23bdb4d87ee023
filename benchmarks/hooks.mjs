// Six hooks, for the flows of flows.py and for floor.mjs alike.
export function transform({ record }) {
  record.email = record.email?.toLowerCase() ?? null
  return record
}

export function preSavePage({ data, errors }) {
  for (const order of data)
    order.cents = order.lines.reduce((sum, { quantity, price }) => sum + quantity * Math.round(price * 100), 0)
  return { data, errors }
}

export const preMap = ({ data }) =>
  data.map(order => (order.email ? { data: { ...order, items: order.lines.length } } : {}))

export const postMap = ({ preMapData, postMapData }) =>
  postMapData.map((request, at) => ({ data: { ...request, paid: preMapData[at].status === 'paid' } }))

export const postSubmit = ({ responseData }) => responseData

export const postResponseMap = ({ postResponseMapData }) => postResponseMapData.map(order => ({ ...order, seen: true }))
