"""Things that a page hook can do, each written for pandas and for JavaScript, and their places in a random flow."""

import copy

import pandas as pd

from celigo_nb.flows.hook_points import STAND_IN_HOOKS


def _numbers(page):
    return page.reindex(columns=["n"])["n"].astype("Float64")


def _add_kid(page):
    for kids in page.get("kids", []):
        if isinstance(kids, list):
            kids.append({"n": 1})
    return page


def _retyped(page):
    return page.astype(dict.fromkeys(page.select_dtypes("number"), "float64")).convert_dtypes().astype(object)


def _merged(page):
    names = pd.DataFrame({"rest": pd.array([0, 1], "Float64"), "name": ["none", "one"]})
    return page.assign(rest=_numbers(page) % 3).reset_index().merge(names, how="left", on="rest").drop(columns="rest")


def _raise_on_some(page):
    if (_numbers(page) % 19 == 0).any():
        raise TypeError("nineteen")
    return page


# The JavaScript changes `page` in place, and gives the records that stay.
PORTS = {
    "same": (lambda page: page, "page"),
    "retyped": (_retyped, "page"),
    "reversed": (lambda page: page.iloc[::-1], "page.toReversed()"),
    "fewer": (lambda page: page[(_numbers(page) % 7 != 0).fillna(True)], "page.filter(r => r.n % 7 !== 0)"),
    "halved": (
        lambda page: page.assign(half=_numbers(page) / 2),
        "each(page, r => { if ('n' in r) r.half = r.n / 2 })",
    ),
    "narrower": (lambda page: page.drop(columns="g", errors="ignore"), "each(page, r => delete r.g)"),
    "nested": (_add_kid, "each(page, r => Array.isArray(r.kids) && r.kids.push({ n: 1 }))"),
    "merged": (_merged, "each(page, r => { if (r.n % 3 < 2) r.name = ['none', 'one'][r.n % 3] })"),
    "raising": (_raise_on_some, "each(page, r => { if (r.n % 19 === 0) throw new TypeError('nineteen') })"),
}

_CONTRACTS = """
const each = (page, change) => (page.forEach(change), page)
const wrapped = (page, staying) => page.map(r => (staying.includes(r) ? { data: r } : {}))
const inOrder = (page, staying) => page.filter(r => staying.includes(r))
"""
PORTED_SCRIPT = _CONTRACTS + "".join(
    f"""
const {name} = page => {code}
const {name}_preSavePage = o => ({{ data: {name}(o.data), errors: o.errors }})
const {name}_preMap = o => wrapped(o.data, {name}(o.data))
const {name}_postMap = o => wrapped(o.postMapData, {name}(o.postMapData))
const {name}_postResponseMap = o => inOrder(o.postResponseMapData, {name}(o.postResponseMapData))
"""
    for name, (_, code) in PORTS.items()
)


def _entries(flow):
    branches = [branch for router in flow.get("routers", []) for branch in router["branches"]]
    return [*flow["pageGenerators"], *(entry for each in [flow, *branches] for entry in each.get("pageProcessors", []))]


def random_stand_ins(pick, flow):
    """Stand-ins for some hooks of a random flow, and a copy of the flow that wires their ports in the script "p"."""
    hooks, ported = {}, copy.deepcopy(flow)
    for entry in _entries(ported):
        field = next(each for each in ("export", "import", "lookup") if each in entry)
        for hook, kinds in STAND_IN_HOOKS.items():
            if field.replace("export", "source") in kinds and pick.random() < 0.5:
                name = pick.choice(list(PORTS))
                hooks[f"{entry[field]['name']}.{hook}"] = PORTS[name][0]
                owner = entry if hook == "postResponseMap" else entry[field]
                owner.setdefault("hooks", {})[hook] = f"p.{name}_{hook}"
    return hooks, ported
