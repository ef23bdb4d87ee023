"""What may stand on each magic's line. The names in capitals also tell completion what to offer."""

from celigo_nb.commands.magics.arguments import Usage

SCRIPT = Usage("%%celigo_script", ("NAME",), {"--stack": None})
FLOW = Usage("%%celigo_flow", ("NAME",))
RUN = Usage(
    "%celigo_run",
    ("FLOW", "[DATA]"),
    {"--key": "FIELD", "--test": None, "--now": "TIME", "--sources": "NAMES"},
    bindings=True,
)
HOOK = Usage(
    "%%celigo_hook",
    ("HOOK", "DATA"),
    {
        "--function": "NAME",
        "--responses": "VARIABLE",
        "--settings": "VARIABLE",
        "--mappings": "VARIABLE",
        "--page-size": "NUMBER",
        "--branches": "NAMES",
        "--all-matching": None,
        "--key": "FIELD",
        "--to": "VARIABLE",
    },
)
STUB = Usage("%celigo_stub", ("HOOK",))
ROUTE = Usage("%celigo_route", ("RUN", "[ROUTER]"))
RESET = Usage("%celigo_reset", ())

LOAD = Usage("%celigo_load", ("PATH",))
RESTORE = Usage("%celigo_restore", ("NUMBER",))
SAVE = Usage("%celigo_save", ("PATH",), {"--overwrite": None})
EDIT = Usage("%celigo_edit", ("NAME",), {"--flow": None, "--script": None})
CHANGES = Usage("%celigo_changes", ())
PULL = Usage("%celigo_pull", ("INTEGRATION",), {"--region": "REGION"})

DESCRIBE = Usage("%celigo_describe", ("FLOW",))
LINT = Usage("%celigo_lint", ("[FLOW]",))

EXERCISE = Usage("%%celigo_exercise", ("[NAME]",), {"--solution": None})
HOOKS = Usage("%celigo_hooks", ("[HOOK]",))

JS_MAPPER = Usage(
    "%%js_mapper",
    ("NAME", "[DATA ...]"),
    {
        "--bulk": None,
        "--schema": "VARIABLE",
        "--checkpoint": "COLUMN",
        "--reset": None,
        "--token": "VARIABLE",
        "--key": "FIELD",
        "--to": "VARIABLE",
    },
)
SCRIPT_SNAP = Usage(
    "%%script_snap",
    ("NAME", "[DATA]"),
    {
        "--language": "LANGUAGE",
        "--mode": "MODE",
        "--validate": None,
        "--ultra": None,
        "--parameters": "VARIABLE",
        "--file": "PATH",
        "--key": "FIELD",
        "--to": "VARIABLE",
    },
)

USAGES = (
    *(SCRIPT, FLOW, RUN, HOOK, STUB, ROUTE, RESET),
    *(LOAD, RESTORE, SAVE, EDIT, CHANGES, PULL),
    *(DESCRIBE, LINT),
    *(EXERCISE, HOOKS),
    *(JS_MAPPER, SCRIPT_SNAP),
)
