// The work of flows.py in bare Node, with no checks, copies or trace.
// Usage: node floor.mjs hooks|templates ORDERS.jsonl. Prints the seconds in its loop, then what the ERP was sent.
import { readFileSync } from 'node:fs'
import process from 'node:process'
import * as hooks from './hooks.mjs'

const PAGE_SIZE = 20
const [flow, path] = process.argv.slice(2)
const sent = { erp: [], warehouse: [], onward: [] }

function hooksPage(records) {
  const { data } = hooks.preSavePage({ data: records, errors: [] })
  const web = data.filter(order => order.channel === 'web')
  for (const order of data) if (order.channel !== 'web') sent.warehouse.push(JSON.stringify(order))
  const preMapData = hooks.preMap({ data: web }).flatMap(wrapper => wrapper.data ?? [])
  const postMapData = preMapData.map(({ id, customerId, email, placedAt, shipTo, items, cents }) => ({
    order: String(id),
    customer: customerId,
    email,
    date: placedAt,
    city: shipTo.city,
    zip: shipTo.zip,
    country: shipTo.country,
    items,
    cents,
  }))
  const requests = hooks.postMap({ preMapData, postMapData })
  const responseData = requests.map(({ data }) => ({ statusCode: 200, id: sent.erp.push(JSON.stringify(data)) }))
  hooks.postSubmit({ responseData })
  sent.onward.push(JSON.stringify(hooks.postResponseMap({ postResponseMapData: web })))
}

function runHooks(lines) {
  const page = []
  for (const line of lines) {
    const record = hooks.transform({ record: JSON.parse(line) })
    if (record.status !== 'test') page.push(record)
    if (page.length === PAGE_SIZE) hooksPage(page.splice(0))
  }
  hooksPage(page)
}

async function templatesRunner() {
  const [{ default: Handlebars }, { default: moment }] = await Promise.all([
    import('handlebars'),
    import('moment-timezone'),
  ])
  Handlebars.registerHelper({
    uppercase: text => text.toUpperCase(),
    dateFormat: (format, time) => moment.utc(time).format(format),
    multiply: (one, other) => one * other,
  })
  const sources = JSON.parse(readFileSync(`${import.meta.dirname}/templates.json`, 'utf8'))
  const fields = Object.entries(sources).map(([name, source]) => [name, Handlebars.compile(source)])
  return lines => {
    for (const line of lines) {
      const context = { record: JSON.parse(line) }
      sent.erp.push(JSON.stringify(Object.fromEntries(fields.map(([name, render]) => [name, render(context)]))))
    }
  }
}

const run = flow === 'hooks' ? runHooks : await templatesRunner()
const lines = readFileSync(path, 'utf8').trimEnd().split('\n')
const start = process.hrtime.bigint()
run(lines)
process.stdout.write([Number(process.hrtime.bigint() - start) / 1e9, ...sent.erp].join('\n'))
