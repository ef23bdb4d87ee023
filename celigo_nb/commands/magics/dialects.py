"""The magics for other platforms' scripts. Each docstring is what `%%name?` shows."""

from typing import TYPE_CHECKING

from IPython.core.magic import cell_magic, line_cell_magic, magics_class, no_var_expand

import celigo_nb
from celigo_nb.commands.magics.arguments import Arguments
from celigo_nb.commands.magics.base import NotebookMagics
from celigo_nb.commands.magics.deferred import ready_workspace
from celigo_nb.commands.magics.usages import JS_MAPPER, SCRIPT_SNAP

if TYPE_CHECKING:
    from celigo_nb.workspace.run import Run


@magics_class
class DialectMagics(NotebookMagics):
    @no_var_expand
    @cell_magic
    def js_mapper(self, line: str, cell: str) -> "Run":
        """Run the cell as the statement of an Integray JS Mapper, and return its Run.

            %%js_mapper NAME [DATA ...] [options]

        Each DATA is a variable holding a DataFrame or records: inputData, then inputData2 and so on.

            --bulk               call the statement once with all rows, not once for each
            --schema VARIABLE    a dict of the output's columns, such as {"ID": "integer"}
            --checkpoint COLUMN  its last value is DataCheckpoint when the cell runs again
            --reset              forget the checkpoint first, as %celigo_reset does
            --token VARIABLE     the endpoint's token: "primary", or a secondary's (id, name)
            --key FIELD          the field to know rows by
            --to VARIABLE        also store the Run in this variable
        """
        arguments, variables = Arguments(JS_MAPPER, line), self._variables
        name, *data = arguments.positional
        keep = arguments.keeper(variables)
        mapper = celigo_nb.JsMapper(
            cell,
            name=name.text,
            workspace=ready_workspace(),
            mode="bulk" if "--bulk" in arguments.options else "row_by_row",
            schema=arguments.value("--schema", variables),
            checkpoint=arguments.text("--checkpoint"),
        )
        inputs, token = [word.value(variables) for word in data], arguments.value("--token", variables)
        if "--reset" in arguments.options:
            mapper.reset()
        return keep(mapper.run(*inputs, key=arguments.text("--key"), token=token))

    @no_var_expand
    @line_cell_magic
    def script_snap(self, line: str, cell: str = "") -> "Run":
        """Run the cell as the script of a SnapLogic Script Snap, and return its Run.

            %%script_snap NAME [DATA] [options]

        DATA is a variable holding a DataFrame or records. Python and Ruby scripts are not sandboxed.

            --language LANGUAGE    javascript (the default), python or ruby
            --mode MODE            validate_and_execute (the default), execute_only or disabled
            --validate             preview the first 50 documents
            --ultra                check what an Ultra pipeline needs
            --parameters VARIABLE  a dict of pipeline parameters
            --file PATH            a script file in place of the cell: write %script_snap, with one %
            --key FIELD            the field to know documents by
            --to VARIABLE          also store the Run in this variable
        """
        arguments, variables = Arguments(SCRIPT_SNAP, line), self._variables
        name, *data = arguments.positional
        keep = arguments.keeper(variables)
        snap = celigo_nb.ScriptSnap(
            cell if cell.strip() else None,
            name=name.text,
            workspace=ready_workspace(),
            language=arguments.text("--language"),
            mode=arguments.text("--mode") or "validate_and_execute",
            file=arguments.text("--file"),
        )
        run = snap.run(
            *(word.value(variables) for word in data),
            validate="--validate" in arguments.options,
            ultra="--ultra" in arguments.options,
            parameters=arguments.value("--parameters", variables),
            key=arguments.text("--key"),
        )
        return keep(run)
