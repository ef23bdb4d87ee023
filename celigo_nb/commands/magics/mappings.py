"""The magics that try a template or a mapping alone."""

from typing import Any

import celigo_nb
from celigo_nb.commands.magics.deferred import current_state, ready_workspace
from celigo_nb.commands.magics.flows import key_option, to_option
from celigo_nb.commands.magics.magic import argument, magic
from celigo_nb.errors import as_in_editor
from celigo_nb.flows.template_places import TEMPLATE_PLACES

data_argument = argument("DATA", help="a variable holding a DataFrame or records, or a file's path in quotes")
settings_option = argument("--settings", metavar="VARIABLE", help='a dict by scope, such as {"flow": {"region": "EU"}}')


@magic("cell")
@data_argument
@argument("--place", metavar="PLACE", default="mapping", help=f"how it escapes: one of {', '.join(TEMPLATE_PLACES)}")
@settings_option
@key_option
@to_option
def celigo_template(
    data: Any, place: str, cell: str, lines_above: int, settings: Any = None, key: str | None = None
) -> "celigo_nb.Run":
    """Render the cell's Handlebars template for each record, with no flow. Returns a Run whose step is named `step`."""
    ready_workspace()
    from celigo_nb.workspace.mapping_runs import run_template
    from celigo_nb.workspace.run import as_run

    # IPython ends every cell with a line end, which is no part of the template.
    return as_run(run_template(current_state(), cell.rstrip("\r\n"), data, place, settings, key, lines_above))


@magic("cell")
@data_argument
@settings_option
@key_option
@to_option
def celigo_mapping(cell: str, lines_above: int, **options: Any) -> "celigo_nb.Run":
    """Map each record by the cell's rows, with no flow. Returns a Run whose step is named `step`.

        externalId: $.id
        total: {extract: $.total, dataType: number}

    The cell holds what an import has under `mappings:` or `mapping:`, or that key itself with `lookups:` beside it.
    """
    return ready_workspace().run_mapping(as_in_editor(cell, lines_above), **options)
