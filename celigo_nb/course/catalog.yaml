# An exercise has the fields of `Exercise`. Its cases are sample orders, some changed by `overrides`.
# With `answered`, an ERP responds to them. The first line of a task stands for it in the list.

tidy-email:
  hook: transform
  task: |
    Put each order's email in lower case, with no spaces round it.
    Some orders have null there: leave those as they are.
  start: |
    function transform(options) {
      const order = options.record
      order.email = order.email.toLowerCase()
      return order
    }
  solution: |
    function transform(options) {
      const order = options.record
      if (order.email) order.email = order.email.trim().toLowerCase()
      return order
    }
  hint: A method called on null throws, and that fails the record. Test order.email first. trim() removes the spaces.
  overrides: [{email: null}, {email: " Buyer7@Example.com "}]

skip-test-orders:
  hook: filter
  task: |
    Keep every order except the test orders.
    The shop writes their status as "test", "Test" or "TEST".
  start: |
    function filter(options) {
      if (options.record.status === 'test') return false
    }
  solution: |
    function filter(options) {
      return options.record.status.toLowerCase() !== 'test'
    }
  hint: A filter keeps a record only if it returns true, and returning nothing is not true. Compare in lower case.
  overrides: [{status: test}, {status: TEST}, {status: refunded}, {status: Test}]

add-total:
  hook: preSavePage
  task: |
    Give each order a total: the sum of quantity times price over its lines.
    Make it a number, rounded to cents. An order with no lines has a total of 0.
  start: |
    function preSavePage(options) {
      return options.data.map(order => ({ ...order, total: 0 }))
    }
  solution: |
    function preSavePage(options) {
      for (const order of options.data) {
        const total = order.lines.reduce((sum, line) => sum + line.quantity * Number(line.price), 0)
        order.total = Math.round(total * 100) / 100
      }
      return { data: options.data, errors: options.errors }
    }
  hint: >
    Return { data, errors }, not the array. Prices are text, and toFixed gives text too:
    round with Math.round(total * 100) / 100.
  overrides: [{lines: []}, {lines: [{sku: POT-GLASS, quantity: 3, price: "29.90"}]}]

reject-empty-orders:
  hook: preSavePage
  task: |
    Report each order that has no lines as an error with the code NO_LINES, and pass the others on.
    Give the order as its retry data, so that someone can repair it.
  start: |
    function preSavePage(options) {
      return { data: options.data.filter(order => order.lines.length > 0), errors: options.errors }
    }
  solution: |
    function preSavePage(options) {
      const empty = options.data.filter(order => order.lines.length === 0)
      return {
        data: options.data.filter(order => order.lines.length > 0),
        errors: options.errors,
        newErrorsAndRetryData: empty.map(order => ({
          retryData: order,
          errors: [{ code: 'NO_LINES', message: 'The order has no lines.' }]
        }))
      }
    }
  hint: >
    Leaving an order out of data drops it without a trace. Also list it in newErrorsAndRetryData,
    as { retryData: order, errors: [{ code, message }] }.
  overrides: [{lines: []}, {}, {}, {lines: []}]

split-lines:
  hook: preSavePage
  task: |
    Replace each order with one record for each of its lines.
    A record is { id, sku, quantity }, where id is the order's.
  start: |
    function preSavePage(options) {
      const data = options.data.map(order => ({ id: order.id, sku: order.lines[0].sku, quantity: 1 }))
      return { data, errors: options.errors }
    }
  solution: |
    function preSavePage(options) {
      const data = options.data.flatMap(order =>
        order.lines.map(line => ({ id: order.id, sku: line.sku, quantity: line.quantity }))
      )
      return { data, errors: options.errors }
    }
  hint: preSavePage may return more records than it got. flatMap joins the arrays of all the orders into one.

wrap-records:
  hook: preMap
  task: |
    Send every order with one more field, units: the sum of its lines' quantities.
  start: |
    function preMap(options) {
      return options.data.map(order => ({ ...order, units: order.lines.length }))
    }
  solution: |
    function preMap(options) {
      return options.data.map(order => {
        const units = order.lines.reduce((sum, line) => sum + line.quantity, 0)
        return { data: { ...order, units } }
      })
    }
  hint: "preMap returns a wrapper for each record: { data: record }. Add up line.quantity with reduce."

skip-unpaid:
  hook: preMap
  task: |
    Send the orders whose status is "paid", and skip the others without an error.
  start: |
    function preMap(options) {
      return options.data.filter(order => order.status === 'paid').map(order => ({ data: order }))
    }
  solution: |
    function preMap(options) {
      return options.data.map(order => (order.status === 'paid' ? { data: order } : {}))
    }
  hint: The result needs one element for each record, in order, so filter cannot be used. {} in a record's place skips it.
  overrides: [{status: pending}, {}, {status: refunded}]

memo-after-mapping:
  hook: postMap
  task: |
    Add a memo to each mapped record, such as "web order 1001".
    The mapping keeps only externalId and customer, so the channel and the id must come from the order.
  start: |
    function postMap(options) {
      return options.postMapData.map(mapped => ({ data: { ...mapped, memo: `${mapped.channel} order ${mapped.id}` } }))
    }
  solution: |
    function postMap(options) {
      return options.postMapData.map((mapped, index) => {
        const order = options.preMapData[index]
        return { data: { ...mapped, memo: `${order.channel} order ${order.id}` } }
      })
    }
  hint: options.preMapData has the same records before mapping, in the same order. map passes the index second.
  mappings: {externalId: $.id, customer: $.customerId}

look-up-wholesale:
  hook: inputFilter
  task: |
    A credit check is slow, so look up only wholesale orders that are not yet paid.
  start: |
    function inputFilter(options) {
      return options.record.channel !== 'wholesale'
    }
  solution: |
    function inputFilter(options) {
      return options.record.channel === 'wholesale' && options.record.status !== 'paid'
    }
  hint: Return true to make the lookup. False counts as ignored, and the order still goes on to the next step.
  overrides:
    - {channel: wholesale, status: pending}
    - {channel: web, status: pending}
    - {channel: wholesale, status: paid}
    - {channel: marketplace, status: pending}

catch-hidden-failure:
  hook: postSubmit
  answered: true
  task: |
    Turn the ERP's quiet rejections into errors with the code REJECTED.
    It answers those with status 200, and "Rejected" in the body's status.
    Leave other responses as they are.
  start: |
    function postSubmit(options) {
      return options.responseData
    }
  solution: |
    function postSubmit(options) {
      return options.responseData.map(response =>
        response._json.status === 'Rejected'
          ? { ...response, statusCode: 422, errors: [{ code: 'REJECTED', message: response._json.reason }] }
          : response
      )
    }
  hint: "The body is response._json. A response fails its record when it has errors: [{ code, message }]."

carry-sales-order:
  hook: postResponseMap
  answered: true
  task: |
    Give each order a salesOrder for the later steps: the id in the ERP's response.
    If the response has no id, make it null.
  start: |
    function postResponseMap(options) {
      return options.postResponseMapData.map(order => ({ data: { ...order, salesOrder: order.id } }))
    }
  solution: |
    function postResponseMap(options) {
      return options.postResponseMapData.map((order, index) => ({
        ...order,
        salesOrder: options.responseData[index].id ?? null
      }))
    }
  hint: >
    Unlike preMap, this hook returns plain records, with no { data } round them.
    options.responseData[index] is the response to the record at that index.

route-by-channel:
  hook: branching
  branches: [Wholesale, Retail, Review]
  task: |
    Route every order by its channel. The branches are Wholesale (0), Retail (1) and Review (2).
    "wholesale" goes to Wholesale, "web" and "marketplace" to Retail, and anything else to Review.
  start: |
    function branching(options) {
      if (options.record.channel === 'wholesale') return [0]
      if (options.record.channel === 'web') return [1]
      return []
    }
  solution: |
    function branching(options) {
      const { channel } = options.record
      if (channel === 'wholesale') return [0]
      if (channel === 'web' || channel === 'marketplace') return [1]
      return [2]
    }
  hint: An empty array drops the order without a count. End with a branch for whatever you did not expect.
  overrides: [{channel: marketplace}, {channel: phone}, {channel: null}]

route-to-several:
  hook: branching
  branches: [Warehouse, Accounts, Customs]
  all_matching: true
  task: |
    Send each order down every branch that needs it: Warehouse (0), Accounts (1) and Customs (2).
    Warehouse gets all orders, Accounts the paid ones, and Customs those whose shipTo.country is not "US".
  start: |
    function branching(options) {
      if (options.record.shipTo.country !== 'US') return [2]
      if (options.record.status === 'paid') return [1]
      return [0]
    }
  solution: |
    function branching(options) {
      const branches = [0]
      if (options.record.status === 'paid') branches.push(1)
      if (options.record.shipTo.country !== 'US') branches.push(2)
      return branches
    }
  hint: This router takes all matching branches. Collect the indices in one array, and return it at the end.
  overrides: [{status: pending}, {status: pending}, {status: refunded}]

one-bad-order:
  hook: preMap
  task: |
    Send each order with a zip field, copied from shipTo.zip.
    An order whose shipTo is null must fail with the code NO_ADDRESS.
    It must not take the rest of its page with it.
  start: |
    function preMap(options) {
      return options.data.map(order => ({ data: { ...order, zip: order.shipTo.zip } }))
    }
  solution: |
    function preMap(options) {
      return options.data.map(order =>
        order.shipTo
          ? { data: { ...order, zip: order.shipTo.zip } }
          : { errors: [{ code: 'NO_ADDRESS', message: 'The order has no address.' }] }
      )
    }
  hint: "A throw fails the whole page. Return { errors: [{ code, message }] } in that order's place, with no data."
  overrides: [{shipTo: null}]

forgive-duplicates:
  hook: postSubmit
  answered: true
  task: |
    Count an order that the ERP already has as ignored, not as an error.
    The ERP refuses those with the error code DUPLICATE. Every other error must stay.
  start: |
    function postSubmit(options) {
      return options.responseData.map(response => ({ ...response, ignored: response.errors.length > 0 }))
    }
  solution: |
    function postSubmit(options) {
      return options.responseData.map(response =>
        response.errors.some(error => error.code === 'DUPLICATE')
          ? { ...response, statusCode: 200, errors: [], ignored: true }
          : response
      )
    }
  hint: "Errors count before ignored does, so empty them too: errors: [], ignored: true. Do it only for DUPLICATE."

always-an-array:
  hook: transform
  task: |
    Make each order's lines an array.
    An order with one line can have just that line's object there. One with none can have null.
  start: |
    function transform(options) {
      return { ...options.record, lines: [options.record.lines] }
    }
  solution: |
    function transform(options) {
      return { ...options.record, lines: [options.record.lines ?? []].flat() }
    }
  hint: Leave an array as it is, wrap an object, and turn null into []. Array.isArray tells the first two apart.
  overrides: [{lines: {sku: KETTLE, quantity: 1, price: "79.00"}}, {lines: null}]
