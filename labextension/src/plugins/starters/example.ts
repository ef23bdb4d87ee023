const INTRODUCTION = `# A Celigo flow

A script, a flow that uses it, and a run on sample orders. Change any of them and run the cells again.

Press Tab after \`options.\` for a hook's fields. For another hook, search the command palette for "Celigo".`

const SETUP = `%load_ext celigo_nb
from celigo_nb import samples

orders_df = samples.orders()`

const SCRIPT = `%%celigo_script orders
function preMap(options) {
  // { data } sends a record, and {} skips it.
  return options.data.map(order => order.email ? { data: order } : {})
}`

const FLOW = `%%celigo_flow order_sync
pageGenerators:
  - export:
      name: shop
      filter: status != "test"
pageProcessors:
  - import:
      name: erp
      hooks: {preMap: orders.preMap}
      mappings:
        externalId: $.id
        email: $.email`

const RUN = `run = %celigo_run order_sync shop=orders_df
run`

export const EXAMPLE_CELLS = [
  { cell_type: 'markdown', source: INTRODUCTION },
  ...[SETUP, SCRIPT, FLOW, RUN].map(source => ({ cell_type: 'code', source, metadata: { trusted: true } })),
]
