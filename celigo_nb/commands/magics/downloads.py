"""The magics that bring documents in and take them back. Each docstring is what `%name?` shows."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from IPython.core.magic import line_magic, magics_class, needs_local_scope, no_var_expand

import celigo_nb
from celigo_nb.commands.magics.arguments import Arguments, Word
from celigo_nb.commands.magics.base import NotebookMagics
from celigo_nb.commands.magics.deferred import ready_workspace
from celigo_nb.commands.magics.usages import CHANGES, EDIT, LOAD, PULL, RESTORE, SAVE
from celigo_nb.errors import CeligoError

if TYPE_CHECKING:
    from celigo_nb.display.changes import Changes
    from celigo_nb.display.loaded import LoadReport, RestoreReport
    from celigo_nb.display.saved import SaveReport
    from celigo_nb.flows.downloads.reading import PathLike


def _path(word: Word, variables: Mapping[str, Any]) -> "PathLike":
    value = None if word.quoted else variables.get(word.text)
    return value if isinstance(value, str | Path) else word.text


@magics_class
class DownloadMagics(NotebookMagics):
    @no_var_expand
    @needs_local_scope
    @line_magic
    def celigo_load(self, line: str, local_ns: dict[str, Any]) -> "LoadReport":
        """Load flows, steps and scripts, and show what each flow needs in order to run.

            %celigo_load PATH

        PATH is a download (zipped or not), a tree from the Celigo CLI, or one JSON document. It can be a
        variable that holds a path. Documents replace those with the same _id, and the others stay.
        Unsaved edits that they replace are set aside for %celigo_restore.
        """
        return ready_workspace().add_from(_path(Arguments(LOAD, line).positional[0], local_ns))

    @no_var_expand
    @line_magic
    def celigo_restore(self, line: str) -> "RestoreReport":
        """Bring back the unsaved edits that a load or a pull set aside.

            %celigo_restore NUMBER

        NUMBER is in the report of that load. Unsaved edits that they replace are set aside in turn.
        """
        number = Arguments(RESTORE, line).positional[0].text
        return celigo_nb.current().restore(int(number) if number.isdecimal() else 0)

    @no_var_expand
    @needs_local_scope
    @line_magic
    def celigo_save(self, line: str, local_ns: dict[str, Any]) -> "SaveReport":
        """Save every document in a download's layout, and show what is still to do on the platform.

            %celigo_save PATH [--overwrite]

        PATH is a zip if it ends in .zip, and otherwise a folder. It can be a variable that holds a path.
        It refuses to replace or remove saved work that this workspace has not seen. --overwrite backs
        that up and replaces it. Your own download is never replaced.
        """
        arguments = Arguments(SAVE, line)
        path = _path(arguments.positional[0], local_ns)
        return celigo_nb.current().save(path, overwrite="--overwrite" in arguments.options)

    @no_var_expand
    @line_magic
    def celigo_edit(self, line: str) -> None:
        """Write the next cell: a script, or a flow with its steps inline.

            %celigo_edit NAME [--flow] [--script]

        Running that cell unchanged changes nothing. A step's mocks stay out of it, and are kept.
        --flow or --script says which is meant when both have the name.
        """
        arguments = Arguments(EDIT, line)
        if len(arguments.options) > 1:
            raise CeligoError("Give --flow or --script, not both.")
        family = next((f"{option[2:]}s" for option in arguments.options), None)
        self._write_next_cell(celigo_nb.current().cell(arguments.positional[0].text, family))

    @no_var_expand
    @line_magic
    def celigo_changes(self, line: str) -> "Changes":
        """Show each document changed since loading, as a difference and as JSON to paste into the platform.

            %celigo_changes

        Mocks and credentials are left out, because the notebook saves what it shows.
        """
        Arguments(CHANGES, line)
        return celigo_nb.current().changes()

    @no_var_expand
    @line_magic
    def celigo_pull(self, line: str) -> "LoadReport":
        """Load one integration, with its flows, steps and scripts, from your account. It only reads.

            %celigo_pull INTEGRATION [--region REGION]

        INTEGRATION is a name or an id. REGION is us (the default), eu, au or ca.
        The token comes from the environment variable CELIGO_API_TOKEN.
        """
        arguments = Arguments(PULL, line)
        return ready_workspace().pull(arguments.positional[0].text, region=(arguments.text("--region") or "us").lower())
