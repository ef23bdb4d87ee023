# For each exercise of the course: function bodies that are right in another way than the solution, and plausible
# wrong ones. `o` is the options, and `r` the record of a record hook.

tidy-email:
  right:
    - "return { ...r, email: r.email?.toLowerCase().trim() ?? null }"
    - "if (r.email === null) return r; r.email = r.email.replace(/^\\s+|\\s+$/g, '').toLowerCase(); return r"
  wrong:
    - "return { ...r, email: r.email?.toLowerCase() ?? null }"
    - "return { ...r, email: (r.email ?? '').trim().toLowerCase() }"
    - "return { ...r, email: r.email?.trim().toLowerCase() }"
    - "return { id: r.id, email: r.email && r.email.trim().toLowerCase() }"

skip-test-orders:
  right:
    - "return !/^test$/i.test(r.status)"
    - "return !['test', 'Test', 'TEST'].includes(r.status)"
  wrong:
    - "return r.status !== 'test' && r.status !== 'TEST'"
    - "return r.status === 'paid' || r.status === 'pending'"
    - "return r.status.toLowerCase() === 'test'"

add-total:
  right:
    - "return { ...o, data: o.data.map(d => ({ total: +d.lines.reduce((s, l) => s + l.quantity * l.price, 0).toFixed(2), ...d })) }"
    - "for (const d of o.data) d.total = d.lines.reduce((s, l) => s + l.quantity * Math.round(l.price * 100), 0) / 100; return { data: o.data, errors: o.errors, abort: false, newErrorsAndRetryData: [] }"
  wrong:
    - "for (const d of o.data) d.total = d.lines.reduce((s, l) => s + l.quantity * l.price, 0); return o"
    - "for (const d of o.data) d.total = d.lines.reduce((s, l) => s + l.quantity * l.price, 0).toFixed(2); return o"
    - "for (const d of o.data) d.total = Math.floor(d.lines.reduce((s, l) => s + l.quantity * l.price, 0) * 100) / 100; return o"
    - "for (const d of o.data) d.total = +d.lines.reduce((s, l) => s + l.quantity * l.price, 0).toFixed(2) || null; return o"
    - "for (const d of o.data) d.total = +d.lines.reduce((s, l) => s + l.quantity * l.price, 0).toFixed(2); return { ...o, abort: o.pageIndex === 2 }"

reject-empty-orders:
  right:
    - "return { data: o.data.filter(d => d.lines[0]), newErrorsAndRetryData: o.data.filter(d => !d.lines[0]).map(d => ({ retryData: { ...d }, errors: [{ code: 'NO_LINES', message: `${d.id}?`, source: 'me' }] })).reverse() }"
    - "const data = [], bad = []; for (const d of o.data) d.lines.length ? data.push(d) : bad.push({ errors: [{ code: 'NO_LINES', message: 'None' }], retryData: d }); return { ...o, data, newErrorsAndRetryData: bad }"
  wrong:
    - "return { data: o.data.filter(d => d.lines[0]), newErrorsAndRetryData: o.data.filter(d => !d.lines[0]).map(d => ({ retryData: { id: d.id }, errors: [{ code: 'NO_LINES', message: 'x' }] })) }"
    - "return { data: o.data.filter(d => d.lines[0]), newErrorsAndRetryData: o.data.filter(d => !d.lines[0]).map(d => ({ retryData: Object.assign(d, { lines: null }), errors: [{ code: 'NO_LINES', message: 'x' }] })) }"
    - "return { data: o.data.filter(d => d.lines[0]), newErrorsAndRetryData: o.data.filter(d => !d.lines[0]).map(d => ({ retryData: { data: d }, errors: [{ code: 'NO_LINES', message: 'x' }] })) }"
    - "return { data: o.data.filter(d => d.lines[0]), errors: o.data.filter(d => !d.lines[0]).map(d => ({ code: 'NO_LINES', message: 'x' })) }"
    - "return { data: o.data, newErrorsAndRetryData: o.data.filter(d => !d.lines[0]).map(d => ({ retryData: d, errors: [{ code: 'NO_LINES', message: 'x' }] })) }"

split-lines:
  right:
    - "return { data: o.data.flatMap(({ id, lines }) => lines.map(({ sku, quantity }) => ({ quantity, sku, id }))) }"
    - "const data = []; for (const d of o.data) for (const l of d.lines) { delete l.price; data.push(Object.assign(l, { id: d.id })) } return { ...o, data }"
  wrong:
    - "return { data: o.data.map(({ id, lines }) => lines.map(({ sku, quantity }) => ({ id, sku, quantity }))) }"
    - "return { data: o.data.flatMap(({ id, lines }) => lines.map(l => ({ id, ...l }))) }"
    - "return { data: o.data.flatMap(({ lines }) => lines.map(({ sku, quantity }, id) => ({ id, sku, quantity }))) }"

wrap-records:
  right:
    - "return o.data.map(data => { data.units = 0; for (const l of data.lines) data.units += l.quantity; return { data } })"
    - "return o.data.map(d => ({ errors: [], data: { units: d.lines.map(l => l.quantity).reduce((a, b) => a + b), ...d } }))"
  wrong:
    - "return o.data.map(d => ({ ...d, units: d.lines.reduce((s, l) => s + l.quantity, 0) }))"
    - "return o.data.map(d => ({ data: { ...d, units: d.lines[0].quantity } }))"
    - "return o.data.map(d => ({ data: { units: d.lines.reduce((s, l) => s + l.quantity, 0) } }))"

skip-unpaid:
  right:
    - "return o.data.map(data => ({ data: data.status === 'paid' ? data : undefined }))"
    - "const out = []; for (const data of o.data) out.push(data.status !== 'paid' ? {} : { data }); return out"
  wrong:
    - "return o.data.map(data => data.status === 'pending' ? {} : { data })"
    - "return o.data.map(data => data.status === 'paid' ? { data } : { data: {} })"
    - "return o.data.map(data => data.status === 'paid' ? { data } : { errors: [{ code: 'UNPAID', message: 'x' }] })"

memo-after-mapping:
  right:
    - "return o.preMapData.map((d, i) => ({ data: { memo: d.channel + ' order ' + d.id, ...o.postMapData[i] } }))"
    - "return o.postMapData.map(data => { data.memo = `${o.preMapData.find(d => d.id == data.externalId).channel} order ${data.externalId}`; return { data } })"
  wrong:
    - "return o.postMapData.map(m => ({ data: { ...m, memo: `web order ${m.externalId}` } }))"
    - "return o.postMapData.map(m => ({ data: { ...m, memo: `${o.preMapData[0].channel} order ${m.externalId}` } }))"
    - "return o.preMapData.map(d => ({ data: { ...d, memo: `${d.channel} order ${d.id}` } }))"

look-up-wholesale:
  right:
    - "return !(r.channel !== 'wholesale' || r.status === 'paid')"
    - "if (r.status === 'paid') return false; return r.channel === 'wholesale'"
  wrong:
    - "return r.channel === 'wholesale'"
    - "return r.status !== 'paid'"
    - "return r.channel === 'wholesale' || r.status !== 'paid'"
    - "return r.channel !== 'web' && r.status !== 'paid'"

catch-hidden-failure:
  right:
    - "for (const s of o.responseData) if (s._json.status === 'Rejected') s.errors.push({ code: 'REJECTED', message: 'No' }); return o.responseData"
    - "return o.responseData.map(s => s._json.status === 'Rejected' ? { statusCode: 400, errors: [{ code: 'REJECTED', message: 'No' }] } : { ...s })"
  wrong:
    - "return o.responseData.map(s => s._json.status === 'Rejected' ? { ...s, statusCode: 422 } : s)"
    - "return o.responseData.map(s => s._json.status === 'Rejected' ? { ...s, errors: [{ code: 'REJECTED', message: 'No' }] } : { ...s, id: undefined })"
    - "return o.responseData.map(s => s._json.status === 'Rejected' ? { ...s, errors: [{ code: 'REJECTED', message: 'No' }] } : { ...s, _json: {} })"
    - "return o.responseData.map(s => s.statusCode === 200 && !s.id ? { ...s, errors: [{ code: 'REJECTED', message: 'No' }] } : s)"
    - "return o.responseData.map(s => ({ ...s, errors: s._json.status === 'Rejected' ? [{ code: 'REJECTED', message: 'No' }] : [] }))"

carry-sales-order:
  right:
    - "return o.postResponseMapData.map((d, i) => Object.assign(d, { salesOrder: o.responseData[i]._json.id || null }))"
    - "return o.responseData.map(({ id = null }, i) => ({ salesOrder: id, ...o.postResponseMapData[i] }))"
  wrong:
    - "return o.postResponseMapData.map((d, i) => ({ ...d, salesOrder: o.responseData[i].id }))"
    - "return o.postResponseMapData.map(d => ({ ...d, salesOrder: o.responseData[0].id ?? null }))"
    - "return o.postResponseMapData.map((d, i) => ({ data: { ...d, salesOrder: o.responseData[i].id ?? null } }))"

route-by-channel:
  right:
    - "return [{ wholesale: 0, web: 1, marketplace: 1 }[r.channel] ?? 2]"
    - "switch (r.channel) { case 'wholesale': return [0]; case 'web': case 'marketplace': return [1]; default: return [2] }"
  wrong:
    - "return [r.channel === 'wholesale' ? 0 : 1]"
    - "return [r.channel === 'wholesale' ? 0 : r.channel === 'web' ? 1 : 2]"
    - "return [r.channel === 'wholesale' ? 0 : r.channel ? 1 : 2]"
    - "return [{ wholesale: 0, web: 1, marketplace: 1 }[r.channel] || 2]"

route-to-several:
  right:
    - "return [true, r.status === 'paid', r.shipTo.country !== 'US'].flatMap((takes, at) => takes ? at : [])"
    - "return [...(r.shipTo.country === 'US' ? [] : [2]), ...(r.status === 'paid' ? [1] : []), 0]"
  wrong:
    - "return r.status === 'paid' ? (r.shipTo.country !== 'US' ? [0, 1, 2] : [0, 1]) : [0]"
    - "return [true, r.status !== 'pending', r.shipTo.country !== 'US'].flatMap((takes, at) => takes ? at : [])"
    - "return [false, r.status === 'paid', r.shipTo.country !== 'US'].flatMap((takes, at) => takes ? at : [])"

one-bad-order:
  right:
    - "return o.data.map(d => { try { return { data: { ...d, zip: d.shipTo.zip } } } catch (e) { return { errors: [{ code: 'NO_ADDRESS', message: e.message }] } } })"
    - "return o.data.map(d => d.shipTo === null ? { data: null, errors: [{ code: 'NO_ADDRESS', message: 'Where?' }] } : { data: Object.assign(d, { zip: d.shipTo.zip }) })"
  wrong:
    - "return o.data.map(d => { try { return { data: { ...d, zip: d.shipTo.zip } } } catch (e) { return { errors: [e] } } })"
    - "return o.data.map(d => d.shipTo ? { data: { ...d, zip: d.shipTo.zip } } : { data: d, errors: [{ code: 'NO_ADDRESS', message: 'x' }] })"
    - "return o.data.map(d => d.shipTo ? { data: { ...d, zip: d.shipTo.zip } } : {})"
    - "return o.data.map(d => ({ data: { ...d, zip: d.shipTo?.zip } }))"

forgive-duplicates:
  right:
    - "for (const s of o.responseData) if (s.errors[0]?.code === 'DUPLICATE') Object.assign(s, { errors: [], ignored: true }); return o.responseData"
    - "return o.responseData.map(s => s.errors.some(e => e.code === 'DUPLICATE') ? { statusCode: 200, ignored: true } : s)"
  wrong:
    - "return o.responseData.map(s => s.statusCode === 409 ? { ...s, errors: [], ignored: true } : s)"
    - "return o.responseData.map(s => s.errors[0]?.code === 'DUPLICATE' ? { ...s, statusCode: 200, errors: [] } : s)"
    - "return o.responseData.map(s => s.errors[0]?.code === 'DUPLICATE' ? { ignored: true } : { statusCode: s.statusCode, errors: s.errors })"
    - "return o.responseData.map(s => s.errors[0]?.code === 'DUPLICATE' ? { ignored: true } : { ...s, errors: s.errors.map(({ code }) => ({ code })) })"
    - "return o.responseData.map(s => s.errors[0]?.code === 'DUPLICATE' ? { ignored: true } : { ...s, statusCode: 200 })"

always-an-array:
  right:
    - "return { ...r, lines: Array.isArray(r.lines) ? r.lines : r.lines ? [r.lines] : [] }"
    - "r.lines = [].concat(r.lines || []); return r"
  wrong:
    - "return { ...r, lines: [].concat(r.lines) }"
    - "return { ...r, lines: Array.isArray(r.lines) ? r.lines : [] }"
    - "return { ...r, lines: Object.values(r.lines ?? {}) }"
