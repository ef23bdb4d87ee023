"""The magics for other platforms' scripts."""

from typing import Any

import celigo_nb
from celigo_nb.commands.magics.deferred import ready_workspace
from celigo_nb.commands.magics.flows import key_option, to_option
from celigo_nb.commands.magics.magic import argument, magic
from celigo_nb.errors import as_in_editor


@magic("cell")
@argument("NAME", help="the step's name. Cells of one name share a checkpoint")
@argument("DATA", nargs="*", help="variables holding a DataFrame or records: inputData, then inputData2 and so on")
@argument("--bulk", action="store_true", help="call the statement once with all rows, not once for each")
@argument("--schema", metavar="VARIABLE", help='a dict of the output\'s columns, such as {"ID": "integer"}')
@argument("--checkpoint", metavar="COLUMN", help="its last value is DataCheckpoint when the cell runs again")
@argument("--reset", action="store_true", help="forget the checkpoint first, as %%celigo_reset does")
@argument("--token", metavar="VARIABLE", help="the endpoint's token: 'primary', or a secondary's (id, name)")
@argument("--local-variable", metavar="VARIABLE", help="what the statement has as localVariable")
@key_option
@to_option
def js_mapper(
    cell: str, lines_above: int, data: list[Any], bulk: bool, reset: bool, **settings: Any
) -> "celigo_nb.Run":
    """Run the cell as the statement of an Integray JS Mapper, and return its Run."""
    workspace = ready_workspace()
    options = {name: settings.pop(name, None) for name in ("key", "token", "local_variable")}
    mode = "bulk" if bulk else "row_by_row"
    mapper = celigo_nb.JsMapper(as_in_editor(cell, lines_above), mode=mode, workspace=workspace, **settings)
    if reset:
        mapper.reset()
    return mapper.run(*data, **options)


@magic("line_cell")
@argument("NAME", help="the step's name")
@argument("DATA", nargs="?", help="a variable holding a DataFrame or records")
@argument("--language", metavar="LANGUAGE", help="javascript (the default), python or ruby")
@argument("--mode", metavar="MODE", help="validate_and_execute (the default), execute_only or disabled")
@argument("--validate", action="store_true", help="preview the first 50 documents")
@argument("--ultra", action="store_true", help="check what an Ultra pipeline needs")
@argument("--parameters", metavar="VARIABLE", help="a dict of pipeline parameters")
@argument("--file", metavar="PATH", help="a script file in place of the cell: write %%script_snap, with one %%")
@key_option
@to_option
def script_snap(cell: str | None, lines_above: int, **options: Any) -> "celigo_nb.Run":
    """Run the cell as the script of a SnapLogic Script Snap, and return its Run. Python and Ruby are not sandboxed."""
    workspace, code = ready_workspace(), as_in_editor(cell, lines_above) if cell and cell.strip() else None
    settings = {name: options.pop(name) for name in ("name", "language", "mode", "file") if name in options}
    return celigo_nb.ScriptSnap(code, workspace=workspace, **settings).run(**options)
