"""The magics that define, run and examine scripts and flows."""

from typing import Any

from IPython.display import display

import celigo_nb
from celigo_nb.commands.magics.deferred import current_state, ready_workspace
from celigo_nb.commands.magics.magic import argument, magic
from celigo_nb.errors import CeligoError, as_in_editor, nearest
from celigo_nb.flows.hook_points import HOOK_POINTS

_MAX_PAGE_SIZE = 1_000_000
_MAX_BRANCHES = 1000

flow_argument = argument("FLOW", help="its name or id. Quote a name that has spaces")
hook_argument = argument("HOOK", help=f"one of {', '.join(HOOK_POINTS)}")
key_option = argument("--key", metavar="FIELD", help="the field to know records by")
to_option = argument("--to", metavar="VARIABLE", help="also store the Run in this variable")


@magic("line_cell")
@argument("NAME", help="a flow wires its functions as NAME.function")
@argument("--file", metavar="PATH", help="in place of a cell: the .js file that holds it, read again at each use")
@argument("--stack", action="store_true", help="it is a stack's code: module.hooks.name = (options, callback) => {...}")
def celigo_script(name: str, stack: bool, cell: str | None, lines_above: int, file: str | None = None) -> None:
    """Define or replace a script of JavaScript functions.

    It can import dayjs, sjcl and integrator-api. If it has a syntax error, the earlier version stays.
    """
    ready_workspace()
    from celigo_nb.display.reports import script_outline
    from celigo_nb.workspace.defining import define_script

    state = current_state()
    files = state.store.script_files
    functions, broken, problems = define_script(state, name, cell, file, stack=stack, lines_above=lines_above)
    outline = script_outline(state.store, name, functions, broken, problems, stack=stack)
    for script_id in files.keys() - state.store.script_files.keys():
        outline.note(f"It is no longer read from {files[script_id].path.name}.")
    display(outline)


@magic("cell")
@argument("NAME", help="quote one that has spaces")
def celigo_flow(name: str, cell: str, lines_above: int) -> None:
    """Define or replace a flow, check it and show it. The cell is YAML or JSON in Celigo's field names.

        pageGenerators:
          - export: {name: shop, filter: status != "test"}
        pageProcessors:
          - import:
              name: erp
              hooks: {preMap: orders.preMap}
              mappings: {externalId: $.id}
            responseMapping: {erpId: id}

    If the flow is refused, the earlier version stays.
    """
    ready_workspace()
    from celigo_nb.display.run import FlowOutline
    from celigo_nb.workspace.defining import define_flow

    display(FlowOutline(define_flow(current_state(), name, cell, lines_above=lines_above)))


@magic("line")
@flow_argument
@argument("DATA", nargs="?", help="a variable holding a DataFrame or records, for a flow with one source")
@key_option
@argument("--test", action="store_true", help="read one page of one source, and call no responder")
@argument("--now", metavar="TIME", help="fix the clock at an ISO time")
@argument("--sources", metavar="NAMES", help="the only ones to read, with commas between")
@argument("--from", metavar="STEP", help="the step or router at which DATA enters. Earlier steps do not run")
@argument("--only", metavar="KEYS", help="the trace keys that go on from the read: with commas between, or in a list")
@argument("--settings", metavar="VARIABLE", help="a dict of settings by scope, to lay over the documents' own")
def celigo_run(flow: str, bindings: dict[str, Any], **options: Any) -> "celigo_nb.Run":
    """Run a flow, and return its Run.

    STEP=VALUE gives a source its data, or an import a function that answers each record sent.
    A lookup, or a search such as orders.internalIdLookup, takes a Lookup table or a function.
    STEP.HOOK=FUNCTION, as in erp.preMap=add_tax, stands in for a page hook: a DataFrame in, a DataFrame out.
    """
    workspace = ready_workspace()
    imports, exports = (workspace.names(family, flow) for family in ("imports", "exports"))
    # A step of another flow may be bound too, for when this one, or one of its scripts, starts it.
    own = {*imports, *exports}
    imports += [name for name in workspace.names("imports") if name not in own]
    exports += [name for name in workspace.names("exports") if name not in own]
    exports += workspace.names("connections")
    data: dict[str | None, Any] = {}
    responses: dict[str, Any] = {}
    hooks: dict[str, Any] = {}
    for name, value in bindings.items():
        step, _, hook = name.rpartition(".")
        # A near miss counts too, so that its refusal speaks of hooks.
        if step and name not in (*imports, *exports) and (hook in HOOK_POINTS or nearest(hook, HOOK_POINTS)):
            hooks[name] = value
            continue
        is_import = name in imports and (name not in exports or callable(value))
        (responses if is_import else data)[name] = value
    if "data" in options:
        data[None] = options.pop("data")
    if "from" in options:
        options["start"] = options.pop("from")
    for option in ("sources", "only"):
        if isinstance(options.get(option), str):
            options[option] = [name.strip() for name in options[option].split(",")]
    return workspace.run(flow, data, responses, hooks=hooks, **options)


@magic("line_cell")
@hook_argument
@argument("DATA", nargs="?", help="a variable holding a DataFrame or records")
@argument("--options", metavar="VARIABLE|PATH", help="in place of DATA: exactly what the function gets, as JSON")
@argument("--script", metavar="SCRIPT", help="in place of a cell: a script that the workspace holds")
@argument("--function", metavar="NAME", help="which function, if there are several and none is named HOOK")
@argument("--responses", metavar="VARIABLE", help="a Python function that answers each record sent")
@argument(
    "--settings",
    metavar="VARIABLE",
    help='a dict of settings by scope, such as {"flow": {"region": "EU"}}. '
    "The scopes are integration, flowGrouping, flow, connection, iClient, export and import",
)
@argument("--mappings", metavar="VARIABLE", help='a mapping for the import, such as {"externalId": "$.id"}')
@argument("--page-size", metavar="NUMBER", help="records per page (20)")
@argument("--branches", metavar="NAMES", default="2", help="for branching: names with commas between, or how many (2)")
@argument("--all-matching", action="store_true", help="for branching: let a record take several branches")
@key_option
@to_option
def celigo_hook(hook: str, cell: str | None, lines_above: int, **options: Any) -> "celigo_nb.Run":
    """Run the cell's function at one hook point, with no flow. Returns a Run whose step is named `step`."""
    return ready_workspace().run_hook(hook, cell and as_in_editor(cell, lines_above), **hook_options(options))


def hook_options(given: dict[str, Any]) -> dict[str, Any]:
    """The options of `%%celigo_hook`, as `Workspace.run_hook` takes them."""
    options, branches = dict(given), given["branches"]
    if "page_size" in options:
        options["page_size"] = _count("--page-size", options["page_size"], _MAX_PAGE_SIZE)
    options["branches"] = _count("--branches", branches, _MAX_BRANCHES) if branches.isdecimal() else _names(branches)
    return options


def _count(option: str, text: str, maximum: int) -> int:
    if not text.isdecimal() or not 1 <= float(text) <= maximum:
        raise CeligoError(f"{option} needs a whole number from 1 to {maximum:,}, not {text}.")
    return int(text)


def _names(branches: str) -> list[str]:
    names = [name.strip() for name in branches.split(",")]
    if "" in names or len(set(names)) < len(names):
        raise CeligoError(f"--branches needs different names with commas between, not {branches}.")
    return names


@magic("line")
def celigo_reset() -> None:
    """Forget checkpoints, state and open errors. Flows, scripts and lookup caches stay."""
    celigo_nb.current().reset()


@magic("line")
@argument("RUN", help="a variable holding a Run")
@argument("ROUTER", nargs="?", help="a router's id or name, if the flow has several")
def celigo_route(run: Any, router: str | None = None) -> "celigo_nb.RoutingLab":
    """Open the routing lab: edit a router, and see where a run's records would go as you type.

    A flow with no router gains one, before its first step or before the step named as ROUTER.
    Nothing changes in the workspace until you apply.
    """
    return ready_workspace().route(run, router)


@magic("line")
@flow_argument
def celigo_describe(flow: str) -> object:
    """Say in plain words when a flow runs, where its records go, and what is skipped."""
    return celigo_nb.current().describe(flow)


@magic("line")
@argument("FLOW", nargs="?", help="its name or id. By default, every flow and script")
def celigo_lint(flow: str | None = None) -> object:
    """List every refusal, and every finding that needs no data. The result has `.clean`, and the rows as `.df`."""
    return ready_workspace().lint(flow)
