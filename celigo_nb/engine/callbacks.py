"""A Python function that JavaScript calls and waits for.

mini-racer puts its public callbacks off until the JavaScript has returned, so this one place uses its private members.
"""

# ruff: noqa: SLF001

import ctypes
from collections.abc import Callable
from typing import Any

from py_mini_racer import MiniRacer

# mini-racer counts its own up from 0.
_CALLBACK_ID = 2**62


def js_function(racer: MiniRacer, function: Callable[[], None]) -> Any:
    """One for each context. `function` runs on V8's thread, where it must neither raise nor call into V8."""
    context: Any = racer._ctx
    handle_others = context.handle_callback_from_v8
    has_state = False

    def handle(callback_id: int, arguments: Any) -> None:
        nonlocal has_state
        if callback_id == _CALLBACK_ID:
            if not has_state:
                # Never released, or Python would set this thread up anew for each call, which doubles its cost.
                ctypes.pythonapi.PyGILState_Ensure()
                has_state = True
            # The wrapper frees them.
            context._wrap_raw_handle(arguments)
            function()
        else:
            handle_others(callback_id, arguments)

    vars(context)["handle_callback_from_v8"] = handle
    made = context._dll.mr_make_js_callback(context._ctx, _CALLBACK_ID)
    return context._value_handle_to_python(context._wrap_raw_handle(made))
