"""The magics that define scripts and flows, and run them. Each docstring is what `%name?` shows."""

from typing import TYPE_CHECKING, Any

from IPython.core.magic import cell_magic, line_magic, magics_class, needs_local_scope, no_var_expand
from IPython.display import display

import celigo_nb
from celigo_nb.commands.magics.arguments import Arguments
from celigo_nb.commands.magics.base import NotebookMagics
from celigo_nb.commands.magics.deferred import current_state, ready_workspace
from celigo_nb.commands.magics.usages import FLOW, HOOK, RESET, ROUTE, RUN, SCRIPT, STUB
from celigo_nb.errors import CeligoError
from celigo_nb.flows.hook_points import stub_cell

if TYPE_CHECKING:
    from celigo_nb.workspace.routing.lab import RoutingLab
    from celigo_nb.workspace.run import Run


_MAX_PAGE_SIZE = 1_000_000
_MAX_BRANCHES = 1000


def _count(option: str, text: str, most: int) -> int:
    if not text.isdecimal() or not 1 <= float(text) <= most:
        raise CeligoError(f"{option} needs a whole number from 1 to {most:,}, not {text}.")
    return int(text)


def _names(branches: str) -> list[str]:
    names = [name.strip() for name in branches.split(",")]
    if "" in names or len(set(names)) < len(names):
        raise CeligoError(f"--branches needs different names with commas between, not {branches}.")
    return names


@magics_class
class CeligoMagics(NotebookMagics):
    @no_var_expand
    @cell_magic
    def celigo_script(self, line: str, cell: str) -> None:
        """Define or replace a script: JavaScript functions that a flow wires as `NAME.function`.

            %%celigo_script NAME [--stack]

        It can import dayjs, sjcl and integrator-api. If it has a syntax error, the earlier version stays.
        With --stack it is a stack's code: `module.hooks.name = function (options, callback) {...}`.
        """
        arguments = Arguments(SCRIPT, line)
        name, stack = arguments.positional[0].text, "--stack" in arguments.options
        functions = ready_workspace().define_script(name, cell, stack=stack)
        from celigo_nb.display.script import script_outline

        display(script_outline(current_state().store, name, functions, stack=stack))

    @no_var_expand
    @cell_magic
    def celigo_flow(self, line: str, cell: str) -> None:
        """Define or replace a flow, check it and show it. The cell is YAML or JSON in Celigo's field names.

            %%celigo_flow NAME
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
        from celigo_nb.display.explorer.flow_outline import FlowOutline
        from celigo_nb.workspace.defining import define_flow

        name = Arguments(FLOW, line).positional[0].text
        display(FlowOutline(define_flow(current_state(), name, cell, in_notebook=True)))

    @no_var_expand
    @needs_local_scope
    @line_magic
    def celigo_run(self, line: str, local_ns: dict[str, Any]) -> "Run":
        """Run a flow, and return its Run.

            %celigo_run FLOW [DATA] [STEP=VALUE ...] [--key FIELD] [--test] [--now TIME] [--sources NAMES]

        DATA is a variable holding a DataFrame or records, for a flow with one source.
        STEP=VALUE gives a source its data, or an import a function that answers each record sent.
        --key names the field to know records by. Quote names that have spaces.
        --test reads one page of one source, and calls no responder.
        --now fixes the clock at an ISO time. --sources names the only ones to read, with commas between.
        """
        arguments, workspace = Arguments(RUN, line), ready_workspace()
        flow, *alone = arguments.positional
        variables = {**self._variables, **local_ns}
        imports, exports = (workspace.names(family, flow.text) for family in ("imports", "exports"))
        # A step of another flow may be bound too, for when this one, or one of its scripts, starts it.
        own = {*imports, *exports}
        imports += [name for name in workspace.names("imports") if name not in own]
        exports += [name for name in workspace.names("exports") if name not in own]
        data: dict[str | None, Any] = {}
        responses: dict[str, Any] = {}
        for name, word in arguments.bindings.items():
            value = word.value(variables)
            is_import = name in imports and (name not in exports or callable(value))
            (responses if is_import else data)[name] = value
        if alone:
            data[None] = alone[0].value(variables)
        sources = arguments.text("--sources")
        return workspace.run(
            flow.text,
            data,
            responses,
            key=arguments.text("--key"),
            test="--test" in arguments.options,
            now=arguments.text("--now"),
            sources=None if sources is None else [name.strip() for name in sources.split(",")],
        )

    @no_var_expand
    @line_magic
    def celigo_reset(self, line: str) -> None:
        """Forget checkpoints, state and open errors. Flows, scripts and lookup caches stay.

        %celigo_reset
        """
        Arguments(RESET, line)
        celigo_nb.current().reset()

    @no_var_expand
    @needs_local_scope
    @line_magic
    def celigo_route(self, line: str, local_ns: dict[str, Any]) -> "RoutingLab":
        """Open the routing lab: edit a router, and see where a run's records would go as you type.

            %celigo_route RUN [ROUTER]

        RUN is a variable holding a Run. ROUTER is a router's id or name, and is optional if there is only one.
        A flow with no router gains one, before its first step or before the step named as ROUTER.
        Nothing changes in the workspace until you apply.
        """
        run, *router = Arguments(ROUTE, line).positional
        return ready_workspace().route(run.value({**self._variables, **local_ns}), router[0].text if router else None)

    @no_var_expand
    @cell_magic
    def celigo_hook(self, line: str, cell: str) -> "Run":
        """Run the cell's function at one hook point, with no flow. Returns a Run whose step is named `step`.

            %%celigo_hook HOOK DATA [options]

        HOOK is transform, filter, preSavePage, branching, inputFilter, preMap, postMap, postSubmit,
        postResponseMap, postAggregate, preParse, handleRequest or contentBasedFlowRouter.
        DATA is a variable holding a DataFrame or records.

            --function NAME       which function, if there are several and none is named HOOK
            --responses VARIABLE  a Python function that answers each record sent
            --settings VARIABLE   a dict of settings by scope, such as {"flow": {"region": "EU"}}: integration,
                                  flowGrouping, flow, connection, iClient, export or import
            --mappings VARIABLE   a mapping for the import, such as {"externalId": "$.id"}
            --page-size NUMBER    records per page (20)
            --branches NAMES      for branching: names with commas between, or how many (2)
            --all-matching        for branching: let a record take several branches
            --key FIELD           the field to know records by
            --to VARIABLE         also store the Run in this variable
        """
        arguments = Arguments(HOOK, line)
        hook, data = arguments.positional
        keep, branches = arguments.keeper(self._variables), arguments.text("--branches") or "2"
        run = ready_workspace().run_hook(
            hook.text,
            cell,
            data.value(self._variables),
            function=arguments.text("--function"),
            page_size=_count("--page-size", arguments.text("--page-size") or "20", _MAX_PAGE_SIZE),
            branches=_count("--branches", branches, _MAX_BRANCHES) if branches.isdecimal() else _names(branches),
            all_matching="--all-matching" in arguments.options,
            key=arguments.text("--key"),
            responses=arguments.value("--responses", self._variables),
            mappings=arguments.value("--mappings", self._variables),
            settings=arguments.value("--settings", self._variables),
        )
        return keep(run)

    @no_var_expand
    @line_magic
    def celigo_stub(self, line: str) -> None:
        """Write the next cell: a working function for a hook point, with its contract in a comment.

            %celigo_stub HOOK

        HOOK is transform, filter, preSavePage, branching, inputFilter, preMap, postMap, postSubmit,
        postResponseMap, postAggregate, preParse, handleRequest or contentBasedFlowRouter.
        """
        self._write_next_cell(stub_cell(Arguments(STUB, line).positional[0].text))
