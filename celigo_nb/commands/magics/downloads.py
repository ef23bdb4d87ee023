"""The magics that bring documents in and take them back."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import celigo_nb
from celigo_nb.commands.magics.deferred import ready_workspace
from celigo_nb.commands.magics.magic import argument, magic
from celigo_nb.errors import CeligoError


@magic("line")
@argument("PATH", help="a download (zipped or not), a tree from the Celigo CLI or a JSON file; or a variable with one")
def celigo_load(path: str | Path) -> object:
    """Load flows, steps and scripts, and show what each flow needs in order to run.

    Documents replace those with the same _id, and the others stay.
    Unsaved edits that they replace are set aside for %celigo_restore.
    """
    return ready_workspace().add_from(path)


@magic("line")
@argument("NAME", help="an integration's name or id or, with --errors, a flow's")
@argument("--errors", action="store_true", help="pull the flow's open errors, with their records, for ws.retry")
@argument("--limit", metavar="NUMBER", help="the most errors to pull (1000)")
@argument("--region", metavar="REGION", default="us", help="us (the default), eu, au or ca")
@argument("--account", metavar="VARIABLE", help="one that holds samples.account(), to read in place of a real one")
def celigo_pull(name: str, errors: bool, region: str, limit: str | None = None, **options: Any) -> object:
    """Load one integration, with its flows, steps and scripts, or a flow's errors, from your account. It only reads.

    The token comes from the environment variable CELIGO_API_TOKEN.
    """
    if limit is not None:
        if not errors or not limit.isdecimal():
            raise CeligoError("--limit goes with --errors, and needs a whole number, as in --errors --limit 200.")
        options["limit"] = int(limit)
    workspace = ready_workspace()
    return (workspace.pull_errors if errors else workspace.pull)(name, region=region.lower(), **options)


@magic("line")
@argument("NUMBER", help="the one in the report of that load")
def celigo_restore(number: str) -> object:
    """Bring back the unsaved edits that a load or a pull set aside. Those that they replace are set aside in turn."""
    return celigo_nb.current().restore(int(number) if number.isdecimal() else 0)


@magic("line")
@argument("NAME", help="a flow's or a script's name or id")
@argument("--flow", action="store_true", help="the flow, if a script has that name too")
@argument("--script", action="store_true", help="the script, if a flow has that name too")
def celigo_edit(name: str, flow: bool, script: bool, write_cell: Callable[[str], None]) -> None:
    """Write a cell to edit: a script, or a flow with its steps inline.

    Running that cell unchanged changes nothing. A step's mocks stay out of it, and are kept.
    """
    if flow and script:
        raise CeligoError("Give --flow or --script, not both.")
    write_cell(celigo_nb.current().cell(name, "flows" if flow else "scripts" if script else None))


@magic("line")
def celigo_changes() -> object:
    """Show each document changed since loading, as a difference and as JSON to paste into the platform.

    Mocks and credentials are left out, because the notebook saves what it shows.
    """
    return celigo_nb.current().changes()


@magic("line")
@argument("PATH", help="a zip if it ends in .zip, and otherwise a folder; or a variable that holds a path")
@argument("--overwrite", action="store_true", help="back up the work that a save would refuse to replace, and save")
def celigo_save(path: str | Path, overwrite: bool) -> object:
    """Save every document in a download's layout, and show what is still to do on the platform.

    It refuses to replace or remove saved work that this workspace has not seen. Your own download is never replaced.
    """
    return celigo_nb.current().save(path, overwrite=overwrite)
