"""Random flows whose hooks misbehave in every way that the platform allows, driven by each record's `n`."""

from celigo_nb import Response

SCRIPT = """
const errors = [{ code: 'no', message: 'refused' }]
const trip = (records, n) => { if (records.some(r => r.n === n)) throw new Error('tripped') }
function transform({ record }) { trip([record], 1); return record.n === 2 ? null : { ...record, seen: true } }
function filter({ record }) { trip([record], 3); return record.n % 5 !== 0 }
function keep(o) { trip(o.data, 4); return { ...o, data: o.data.filter(r => r.n % 4).reverse() } }
function rebuild(o) { return { data: o.data.filter(r => r.n % 3).map(r => ({ ...r })), errors: [] } }
function split(o) { return { data: o.data.flatMap(r => r.n % 2 ? [r, { ...r }, { n: r.n }] : []), errors: o.errors } }
function report(o) {
  const newErrorsAndRetryData = o.data.filter(r => r.n % 3 === 0).map(r => ({ retryData: { ...r }, errors }))
  return { data: o.data.filter(r => r.n % 6), errors: [...o.errors, ...errors], newErrorsAndRetryData }
}
function quit(o) { return o.pageIndex === 0 ? o.data : { ...o, data: [...o.data, null], abort: o.pageIndex === 2 } }
function branching({ record }) { trip([record], 6); return [[0], [1], [], [0, 1], [9], 0][record.n % 6] }
const wrap = (r, i) => [{ data: r }, {}, { errors }, { data: r, errors }, r, null][(r.n + i) % 11] ?? { data: r }
function preMap(o) { trip(o.data, 7); return o.data.some(r => r.n === 8) ? [] : o.data.map(wrap) }
function postMap(o) { trip(o.preMapData, 9); return o.postMapData.map(wrap) }
function postSubmit(o) {
  trip(o.preMapData, 11)
  const changes = [{}, { errors }, { errors: [], ignored: true }, { errors: [], statusCode: 200 }, { note: 1 }]
  return o.responseData.map((r, i) => ({ ...r, ...changes[((o.preMapData[i].n ?? 0) + i) % 5] }))
}
function answer({ record }) { if (/3$/.test(record.id)) throw 1; return { was: record } }
function postResponseMap(o) {
  trip(o.postResponseMapData, 13)
  return o.postResponseMapData.map(r => r.n === 14 ? 5 : r)
}
"""


def random_records(pick):
    keyed = pick.random()

    def kids():
        return pick.choice(
            [None, "none", [], [7], *([{"n": pick.randrange(60)} for _ in range(count)] for count in (1, 2, 3))]
        )

    return [
        {
            "n": pick.randrange(60),
            "g": pick.choice([1, 1, 2, None]),
            "kids": kids(),
            **({"id": pick.randrange(200)} if pick.random() < keyed else {}),
        }
        for _ in range(pick.choice([0, 1, 9, 40, 120]))
    ]


def refuse_some(seen):
    def respond(record):
        seen.append(record)
        if len(seen) % 3 == 0:
            return Response(422)
        return {"id": 1 / (len(seen) % 7), "ok": len(seen) % 5 > 0, "no": len(seen) % 4 or None}

    return respond


def find_some(record):
    n = record["n"]
    return [{"n": n + more, "g": more // 2} for more in range(6 // (n % 7))]


def _some(pick, **fields):
    return {name: value for name, value in fields.items() if pick.random() < 0.5}


def _condition(pick):
    return pick.choice(["n > 20", "n % 2 == 0", "n < 45 and id is not None", "epochtime(id) > 50"])


def random_flow(pick, *, plain=False):
    """A flow cell, and the names of its sources, imports and lookups. A plain one is a chain of simple imports."""
    sources = [f"source{number}" for number in range(pick.randint(1, 2))]
    imports, lookups = [], []

    def rarely(**fields):
        return {} if plain or pick.random() < 0.7 else fields

    def export_fields():
        hook = pick.choice(["keep", "rebuild", "split", "report", "quit", "undefinedHere"])
        return rarely(groupByFields=["g"]) | _some(
            pick,
            dataURITemplate="https://shop.example/{{record.n}}/{{{jsonSerialize record}}}",
            transform="s.transform",
            filter=pick.choice(["s.filter", _condition(pick)]),
            hooks={"preSavePage": f"s.{hook}"},
        )

    def source(name):
        fields = export_fields() | rarely(traceKeyTemplate="k{{n}}") | rarely(http={"relativeURI": "/{{a}}"})
        fields |= rarely(type="webhook")
        return {"export": {"name": name, "pageSize": pick.choice([1, 3, 20]), **fields}}

    def netsuite_fields(name):
        """Its searches are among the flow's lookups, unless they are left unbound so that they find nothing."""
        operation = pick.choice(["add", "update", "addupdate"])
        flags = {"add": {"ignoreExisting": True}, "update": _some(pick, ignoreMissing=True)}.get(operation, {})
        search = {"recordType": "item", "resultField": "n", **_some(pick, allowFailures=True)}
        search |= pick.choice([{"searchField": "n"}, {"expression": '["n","is","{{{kids[*].n}}}{{{token}}}"]'}])
        lookups.extend(each for each in (f"{name}.internalIdLookup", f"{name}_items") if pick.random() < 0.8)
        netsuite = {
            "recordType": "salesorder",
            "operation": operation,
            "internalIdLookup": {"n": "n", "token": "token"},
            "mapping": {"n": "n", "item[*].item": {"extract": "kids[*].n", "lookupName": f"{name}_items"}},
            "lookups": {f"{name}_items": search},
            **_some(pick, restletVersion="suiteapp2.0"),
        }
        return {"netsuite": netsuite, **flags}

    def step():
        entry = _some(
            pick,
            proceedOnFailure=True,
            responseMapping={"made": "statusCode", "why": "errors.0.code"},
            hooks={"postResponseMap": "s.postResponseMap"},
        )
        shared = rarely(oneToMany=True, pathToMany="kids", **_some(pick, traceKeyTemplate="c{{record.n}}"))
        if rarely(lookup=True):
            lookups.append(f"lookup{len(lookups)}")
            fields = export_fields() | shared | _some(pick, inputFilter=_condition(pick))
            return {"lookup": {"name": lookups[-1], **fields}, **entry}
        imports.append(f"import{len(imports)}")
        http = {"method": ["POST"], "relativeURI": [pick.choice(["/", "/{{record.id}}"])], "ignoreExtract": "g"}
        rules = _some(pick, successPath=["ok"], successValues=[["true"]], resourceIdPath=["no"], failPath=["refusal"])
        http |= _some(pick, response=rules, body=['{"n": {{record.n}}, "id": {{record.id}} }'])
        shared |= rarely(dataURITemplate="https://erp.example/{{record.id}}")
        shared |= rarely(http=http | _some(pick, batchSize=3), **_some(pick, ignoreMissing=True))
        shared |= rarely(responseTransform="s.answer")
        shared |= rarely(file={"type": "json", **_some(pick, skipAggregation=True, batchSize=2)})
        hooks = _some(pick, preMap="s.preMap", postMap="s.postMap", postSubmit="s.postSubmit")
        required = {"extract": "$.id", "conditional": {"when": "fail_record_when_empty"}}
        fields = _some(
            pick,
            filter=pick.choice(["s.filter", _condition(pick)]),
            mappings={"n": {"extract": "$.n", "dataType": "number"}, **_some(pick, id=required)},
        )
        if not shared.keys() & {"http", "file"} and rarely(netsuite=True):
            fields.pop("mappings", None)
            fields |= netsuite_fields(imports[-1])
        return {"import": {"name": imports[-1], "hooks": hooks, **fields, **shared}, **entry}

    def router(number, count):
        def branch(name):
            onward = _some(pick, nextRouterId=f"r{pick.randint(number + 1, count - 1)}") if number < count - 1 else {}
            steps = [step() for _ in range(pick.randint(0, 2))]
            return {"name": name, "pageProcessors": steps, **_some(pick, inputFilter=_condition(pick)), **onward}

        if pick.random() < 0.2:
            return {"id": f"r{number}", "branches": [branch("only")]}
        return {
            "id": f"r{number}",
            "routeRecordsTo": pick.choice(["first_matching_branch", "all_matching_branches"]),
            "routeRecordsUsing": pick.choice(["input_filters", "script"]),
            "script": "s.branching",
            "branches": [branch(name) for name in "ABC"[: pick.randint(2, 3)]],
        }

    flow = {"pageGenerators": [source(name) for name in sources]}
    if not plain and pick.random() < 0.6:
        count = pick.randint(1, 3)
        flow["routers"] = [router(number, count) for number in range(count)]
    else:
        flow["pageProcessors"] = [step() for _ in range(pick.randint(1, 3))]
    return flow, sources, imports, lookups
