"""`run.why?` is the manual that notebook users read, so each public member has its arguments and an example."""

import inspect
import re
import textwrap
import typing
import warnings

import pytest

import celigo_nb
from celigo_nb import CeligoError, samples

FLOW = """
pageGenerators: [export: {name: shop}]
pageProcessors: [import: {name: erp, mappings: {externalId: $.id}}]
"""
HANDLERS = """
const handleRequest = options => ({ statusCode: 200, headers: {}, body: { up: true } })
const route = options => ({ _flowId: 'inbox', _exportId: 'messages' })
"""
DOCUMENTS = {
    "scripts": [{"_id": "s", "name": "handlers", "content": HANDLERS}],
    "apis": [{"_id": "a", "name": "status", "script": {"_scriptId": "s", "function": "handleRequest"}}],
    "connections": [
        {"_id": "c", "name": "partner", "as2": {"contentBasedFlowRouter": {"_scriptId": "s", "function": "route"}}}
    ],
    "exports": [{"_id": "messages", "name": "messages", "file": {"type": "json"}}],
    "imports": [{"_id": "archive", "name": "archive"}],
    "flows": [
        {
            "_id": "inbox",
            "name": "inbox",
            "pageGenerators": [{"_exportId": "messages"}],
            "pageProcessors": [{"type": "import", "_importId": "archive"}],
        }
    ],
}


def is_ours(thing):
    return getattr(thing, "__module__", "").startswith("celigo_nb")


def function_of(member):
    return getattr(member, "fget", None) or getattr(member, "func", None) or getattr(member, "__func__", member)


def classes_in(annotation):
    if inspect.isclass(annotation) and is_ours(annotation):
        yield annotation
    for each in typing.get_args(annotation):
        yield from classes_in(each)


def public():
    """By name: the exported classes and functions, their members, and the members of what those return."""
    exported = [getattr(module, name) for module in (celigo_nb, samples) for name in module.__all__]
    found = {each.__name__: each for each in exported if inspect.isclass(each) or inspect.isroutine(each)}
    found = {name: each for name, each in found.items() if not (inspect.isclass(each) and issubclass(each, Exception))}
    classes = [each if inspect.isclass(each) else type(each) for each in exported]
    for kind in filter(is_ours, classes):
        for name in (name for name in dir(kind) if not name.startswith("_")):
            function = function_of(inspect.getattr_static(kind, name))
            if inspect.isfunction(function) and is_ours(function):
                found.setdefault(function.__qualname__, function)
                classes += [each for each in classes_in(function.__annotations__.get("return")) if each not in classes]
    return found


PUBLIC = public()


def example_of(thing):
    text = inspect.getdoc(thing) or ""
    if block := re.search(r"^Example:\n((?:\n|    .*\n?)+)", text, re.MULTILINE):
        return textwrap.dedent(block[1])
    inline = re.search(r"as\s+in\s+`([^`]+)`", text)
    return inline and inline[1]


@pytest.mark.parametrize("name", PUBLIC)
def test_each_argument_is_explained(name):
    thing = PUBLIC[name]
    if thing in (celigo_nb.Run, celigo_nb.Records, celigo_nb.RoutingLab):
        thing = thing.__repr__  # Users get these, and never make one.
    explanation = (inspect.getdoc(PUBLIC[name]) or "").partition("Example:")[0]
    arguments = inspect.signature(thing).parameters.keys() - {"self", "cls"}
    assert explanation
    assert [
        each for each in arguments if not re.search(rf"`{each}`|^ +[\w*, ]*\b{each}\b[\w*, ]*:", explanation, re.M)
    ] == []


@pytest.mark.parametrize("name", PUBLIC)
def test_each_example_runs(name, current_ws, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("CELIGO_API_TOKEN", raising=False)
    monkeypatch.setattr(celigo_nb.trace_memory, "budget", celigo_nb.trace_memory.budget)
    ws, orders, example = current_ws, samples.orders(), example_of(PUBLIC[name])
    assert example, "It has no example."
    ws.add(DOCUMENTS)
    ws.define_flow("order_sync", FLOW)
    if ".debug(" in example or ".coverage(" in example:
        ws.define_script("tidy", "function transform({ record }) {\n  return record\n}")
        ws.define_flow("order_sync", FLOW.replace("name: shop", "name: shop, transform: tidy.transform"))
    ws.fill_cache("prices", {"TEA": 4})
    (tmp_path / "capture").mkdir()
    (tmp_path / "capture/erp.json").write_text('{"stages": []}')
    if "restore" in example:
        ws.save("earlier")
        ws.define_script("handlers", HANDLERS + "// edited")
        with warnings.catch_warnings(action="ignore"):
            ws.add_from("earlier")
    run = ws.run(
        "order_sync", orders, {"erp": lambda order: celigo_nb.Response(422 if order["externalId"] == "1001" else 200)}
    )
    names = {each: getattr(celigo_nb, each) for each in celigo_nb.__all__}
    names |= {"celigo_nb": celigo_nb, "samples": samples, "orders": orders, "ws": ws, "run": run}
    names |= {"lab": ws.route(run)} if "lab" in example else {}
    if ".pull" in example and "account=" not in example:
        with pytest.raises(CeligoError, match="CELIGO_API_TOKEN"):
            exec(example, names)
    else:
        exec(example, names)
