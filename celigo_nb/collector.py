"""Keeps Python's garbage collector out of work that only builds."""

import gc
from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


class _Pause:
    """Not a generator, whose end would start a collection before the caller could let go of what it does not need."""

    def __enter__(self) -> None:
        self._was_enabled = gc.isenabled()
        gc.disable()

    def __exit__(self, *_: object) -> None:
        if self._was_enabled:
            gc.enable()

    def __call__(self, function: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
        @wraps(function)
        def paused(*arguments: _Arguments.args, **options: _Arguments.kwargs) -> _Result:
            with _Pause():
                return function(*arguments, **options)

        return paused


def collector_paused() -> _Pause:
    """A decorator or a context for making many lists and dicts that form no cycle. It must run none of the user's code.

    The collector would go over them again and again as they pile up, which takes longer than making them.
    """
    return _Pause()
