"""The cells that the explorer's tests run."""

ORDERS = [
    """%load_ext celigo_nb
import celigo_nb
ws = celigo_nb.current()
channels = ["wholesale", "web", "web", "wholesale", "web", "market"]
orders = [
    {"id": id, "channel": channels[id % 6], "total": id * 10, "note": "$.a and $.b", "shipTo": {"zip": "00501"},
     "email": None if id in (2, 8, 14) else f"BUYER{id}@example.com", "test": id > 60}
    for id in range(1, 65)
]
def erp(order):
    if order["externalId"] == "3":
        return celigo_nb.Response(422, errors=[{"code": "CLOSED", "message": "The account is closed."}])
    return {"id": "SO-" + order["externalId"]}""",
    """%%celigo_script tidy
function transform({ record }) {
  const email = record.email.toLowerCase()
  console.log('tidied', record.id)
  const { note, ...rest } = record
  return { ...rest, email, tidy: true }
}""",
    """%%celigo_flow order_sync
pageGenerators:
  - export: {name: shop, pageSize: 20, transform: tidy.transform, filter: id <= 60}
routers:
  - id: channel
    routeRecordsTo: first_matching_branch
    routeRecordsUsing: input_filters
    branches:
      - name: Wholesale
        inputFilter: channel == "wholesale"
        pageProcessors:
          - import: {name: erp, mappings: {externalId: $.id}}
      - name: Retail
        inputFilter: channel == "web"
        pageProcessors:
          - lookup: {name: crm, mockOutput: {page_of_records: [{record: {tier: gold}}]}}
            responseMapping: {tier: data.0.tier}
          - import: {name: store}""",
    "run = %celigo_run order_sync orders erp=erp --key id",
    """ws.define_flow("copy", "pageGenerators: [{export: {name: source}}]\\npageProcessors: [{import: {name: target}}]")
def copy(records):
    return ws.run("copy", records)""",
]

# 21 steps and 4 routers, nested three deep, with branches that meet again and one that discards.
LARGE = """import json
def branch(name, condition, steps, then=None):
    processors = [{"import": {"name": step}} for step in steps]
    return {"name": name, "pageProcessors": processors} | ({"inputFilter": condition} if condition else {}) | (
        {"nextRouterId": then} if then else {})
def router(id, *branches):
    return {"id": id, "routeRecordsTo": "first_matching_branch", "routeRecordsUsing": "input_filters",
            "branches": branches}
ws.define_flow("regions", json.dumps({
    "pageGenerators": [{"export": {"name": "web shop"}}, {"export": {"name": "call centre"}}],
    "routers": [
        router("region",
            branch("Europe", "n < 600", ["check VAT", "convert currency"], "country"),
            branch("Americas", "n < 900", ["sales tax", "US ledger", "US warehouse"], "notify"),
            branch("Samples", "n < 920", []),
            branch("Asia", "n < 990", ["customs", "Asia ledger"], "notify")),
        router("country",
            branch("Germany", "n < 300", ["DE ledger"], "carrier"),
            branch("France", "n < 500", ["FR ledger", "FR warehouse"], "notify"),
            branch("Spain", "n < 0", ["ES ledger", "ES warehouse"])),
        router("carrier",
            branch("Express", "n < 40", ["air label"], "notify"),
            branch("Standard", None, ["road label", "manifest"], "notify")),
        router("notify",
            branch("Email", "n < 800", ["send email", "log email"]),
            branch("Text", None, ["send text", "archive"])),
    ],
}))
numbers = [{"n": n} for n in range(1000)]
ws.run("regions", {"web shop": numbers, "call centre": numbers[::9]})"""

MARKUP = "<img src=x onerror=window.hacked=1><script>window.hacked=1</script>$a$"

HOSTILE = """import json
markup = MARKUP
ws.define_script("shout", "function preMap({ data: [{ text }] }) { console.log(text); throw Error(text) } //" + markup)
step = {"import": {"name": markup, "hooks": {"preMap": "shout.preMap"}}}
ws.define_flow(markup, json.dumps({
    "pageGenerators": [{"export": {"name": "from " + markup}}],
    "routers": [{"id": "r", "routeRecordsTo": "first_matching_branch", "routeRecordsUsing": "input_filters",
                 "branches": [{"name": markup, "inputFilter": "id != 'other'", "pageProcessors": [step]}]}],
}))
records = [{"id": markup, "text": markup, markup: {markup: [markup]}}, {"id": "other"}]
ws.run(markup, records, key="id")""".replace("MARKUP", repr(MARKUP))

HOOK = """%%celigo_hook preMap orders --page-size 2
function preMap(options) {
  return options.data.map(order => ({ data: { doubled: order.total * 2 } }))
}"""
