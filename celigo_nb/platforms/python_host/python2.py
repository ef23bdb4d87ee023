"""Python 2.7's division, dict methods and built-in names, for a script that runs on Python 3."""

import ast
from collections.abc import ItemsView, Iterable, Iterator, KeysView, Mapping, ValuesView
from functools import partial
from types import CodeType
from typing import Any


class _WholeDivisor(int):
    """Python asks a subclass on the right of `/` or `/=` first, so this decides how a whole number is divided."""

    def __rtruediv__(self, dividend: Any) -> Any:
        return dividend // int(self) if isinstance(dividend, int) else NotImplemented


def _divisor(value: Any) -> Any:
    return _WholeDivisor(value) if isinstance(value, int) else value


class DictIterator(Iterator[Any]):
    def __init__(self, items: Iterable[Any]) -> None:
        self._items = iter(items)

    def __next__(self) -> Any:
        return next(self._items)

    next = __next__


_VIEWS = ("keys", "values", "items")
_DICT_METHODS = {"has_key", *(prefix + view for prefix in ("", "iter", "view") for view in _VIEWS)}


def _call_dict_method(name: str, mapping: Mapping[Any, Any], *arguments: Any) -> Any:
    if name == "has_key":
        return mapping.__contains__(*arguments)
    view = getattr(mapping, name.removeprefix("iter").removeprefix("view"))(*arguments)
    if name.startswith("iter"):
        return DictIterator(view)
    return list(view) if name in _VIEWS and isinstance(view, KeysView | ValuesView | ItemsView) else view


class _Python2Dict:
    """Stands in for a dict, or for its class as in `dict.iteritems(d)`, while one method is read from it."""

    def __init__(self, owner: Any) -> None:
        self._owner = owner

    def __getattr__(self, name: str) -> Any:
        owner = self._owner
        if isinstance(owner, type):
            return getattr(owner, name, partial(_call_dict_method, name))
        if hasattr(owner, name) and not (name in _VIEWS and callable(getattr(owner, name))):
            return getattr(owner, name)
        return partial(_call_dict_method, name, owner)


def _method_owner(value: Any) -> Any:
    is_dict = issubclass(value if isinstance(value, type) else type(value), Mapping)
    return _Python2Dict(value) if is_dict else value


def _getattr(value: Any, name: str, *default: Any) -> Any:
    return getattr(_method_owner(value) if name in _DICT_METHODS else value, name, *default)


def _hasattr(value: Any, name: str) -> bool:
    return hasattr(_method_owner(value) if name in _DICT_METHODS else value, name)


# No script can spell these two names, so none can hide them.
_DIVISOR, _METHOD_OWNER = "<divisor>", "<method owner>"
BUILTINS = {
    "unicode": str,
    "basestring": str,
    "long": int,
    "xrange": range,
    "unichr": chr,
    "getattr": _getattr,
    "hasattr": _hasattr,
    _DIVISOR: _divisor,
    _METHOD_OWNER: _method_owner,
}


def _passed_to(function: str, operand: ast.expr) -> ast.expr:
    """A call that stands where its operand did, so that errors keep their lines."""
    name = ast.copy_location(ast.Name(function, ast.Load()), operand)
    return ast.copy_location(ast.Call(name, [operand], []), operand)


def compiled(source: str, filename: str) -> CodeType:
    """The script's code, which needs `BUILTINS` among its built-ins."""
    tree = ast.parse(source, filename)
    futures = (node for node in tree.body if isinstance(node, ast.ImportFrom) and node.module == "__future__")
    rounds_down = not any(each.name == "division" for node in futures for each in node.names)
    for node in ast.walk(tree):
        match node:
            case ast.BinOp(op=ast.Div()) if rounds_down:
                node.right = _passed_to(_DIVISOR, node.right)
            case ast.AugAssign(op=ast.Div()) if rounds_down:
                node.value = _passed_to(_DIVISOR, node.value)
            case ast.Attribute(ctx=ast.Load()) if node.attr in _DICT_METHODS:
                node.value = _passed_to(_METHOD_OWNER, node.value)
    return compile(tree, filename, "exec")
