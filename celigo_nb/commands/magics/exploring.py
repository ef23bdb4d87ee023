"""The magic for a first look at data."""

from typing import Any

import celigo_nb
from celigo_nb.commands.magics.magic import argument, magic


@magic("line")
@argument("DATA", help="a variable holding a DataFrame or records, or a file's path in quotes")
@argument("--key", metavar="FIELD", help="the field that should differ in every record")
@argument("--to", metavar="VARIABLE", help="also store the profile in this variable")
def celigo_profile(data: Any, key: str | None = None) -> object:
    """Show what the data holds at each path, and what in it would trip a flow."""
    return celigo_nb.profile(data, key=key)
