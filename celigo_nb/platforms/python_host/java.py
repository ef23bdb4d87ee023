"""Java as Jython shows it to a script: maps and lists that are also Python's, and packages to import them from."""

import builtins
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import reduce
from typing import Any, NoReturn, Self

from celigo_nb.platforms.python_host.journal import report


class NoSuchElementException(Exception):
    pass


class JavaIterator:
    def __init__(self, items: Iterable[Any]) -> None:
        self._remaining = list(items)[::-1]

    def hasNext(self) -> bool:
        return bool(self._remaining)

    def next(self) -> Any:
        if not self._remaining:
            raise NoSuchElementException("The iterator has no more elements.")
        return self._remaining.pop()

    def __iter__(self) -> Iterator[Any]:
        while self._remaining:
            yield self._remaining.pop()


class ArrayList(list[Any]):
    def __init__(self, source: Iterable[Any] | int = ()) -> None:
        super().__init__(() if isinstance(source, int) else source)

    def _checked(self, index: int, spare: int = 0) -> int:
        if not 0 <= index < len(self) + spare:
            raise IndexError(f"Index {index} is out of bounds for length {len(self)}.")
        return index

    def add(self, *arguments: Any) -> bool:
        return self.addAll(*arguments[:-1], arguments[-1:])

    def addAll(self, *arguments: Any) -> bool:
        before = len(self)
        index = self._checked(arguments[0], spare=1) if len(arguments) > 1 else before
        self[index:index] = arguments[-1]
        return len(self) > before

    def get(self, index: int) -> Any:
        return self[self._checked(index)]

    def set(self, index: int, item: Any) -> Any:
        previous, self[index] = self.get(index), item
        return previous

    def remove(self, item: Any) -> Any:
        """Java reads an integer as a position and Python as a value. Among numbers, Python's reading holds."""
        if type(item) is int and not any(isinstance(other, int | float) for other in self):
            return self.pop(self._checked(item))
        found = item in self
        if found:
            super().remove(item)
        return found

    def indexOf(self, item: Any) -> int:
        return self.index(item) if item in self else -1

    def isEmpty(self) -> bool:
        return not self

    def iterator(self) -> JavaIterator:
        return JavaIterator(self)

    def toArray(self) -> list[Any]:
        return list(self)

    size = list.__len__
    contains = list.__contains__


class MapView(ArrayList):
    """A copy of a map's keys, values or entries. In Java a removal would reach the map, so here it is refused."""

    def remove(self, *_: Any) -> NoReturn:
        raise TypeError("Removing through keySet(), values() or entrySet() is not simulated. Remove from the map.")

    clear = remove


class Entry:
    def __init__(self, owner: "HashMap", key: Any) -> None:
        self._owner, self.key, self.value = owner, key, owner[key]

    def getKey(self) -> Any:
        return self.key

    def getValue(self) -> Any:
        return self.value

    def setValue(self, value: Any) -> Any:
        self.value = value
        return self._owner.put(self.key, value)


class HashMap(dict[Any, Any]):
    def __init__(
        self, source: Mapping[Any, Any] | Iterable[tuple[Any, Any]] | int = (), load_factor: float = 0
    ) -> None:
        super().__init__(() if isinstance(source, int) else source)

    def put(self, key: Any, value: Any) -> Any:
        previous, self[key] = self.get(key), value
        return previous

    def putIfAbsent(self, key: Any, value: Any) -> Any:
        return self.put(key, value) if self.get(key) is None else self[key]

    def containsValue(self, value: Any) -> bool:
        return value in super().values()

    def remove(self, key: Any) -> Any:
        return self.pop(key, None)

    def isEmpty(self) -> bool:
        return not self

    def keySet(self) -> MapView:
        return MapView(self)

    def values(self) -> Any:
        return MapView(super().values())

    def entrySet(self) -> MapView:
        return MapView(Entry(self, key) for key in self)

    def copy(self) -> Self:
        return type(self)(self)

    clone = copy
    size = dict.__len__
    getOrDefault = dict.get
    putAll = dict.update
    containsKey = dict.__contains__


class LinkedHashMap(HashMap):
    pass


class ScriptHook:
    __all__ = ()


class MissingJavaClass(ImportError):
    pass


ROOTS = ("java", "javax", "com", "org")
CLASSES = {
    "com.snaplogic.scripting.language.ScriptHook": ScriptHook,
    "java.util.ArrayList": ArrayList,
    "java.util.HashMap": HashMap,
    "java.util.LinkedHashMap": LinkedHashMap,
    "java.util.NoSuchElementException": NoSuchElementException,
}


def _refuse(name: str) -> NoReturn:
    details = {"feature": f"The Java class {name}", "effect": "the script threw where it used it"}
    report("finding", "not-simulated", details)
    raise MissingJavaClass(f"The Java class {name} is not simulated. These are: {', '.join(CLASSES)}.")


class JavaPackage:
    def __init__(self, prefix: str) -> None:
        self._prefix = prefix
        self.__all__ = [name.removeprefix(prefix) for name in CLASSES if f"{name.rpartition('.')[0]}." == prefix]

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        path = self._prefix + name
        if not name[0].isupper():
            return JavaPackage(f"{path}.")
        return CLASSES.get(path) or _refuse(path)

    def __call__(self, *_: object) -> NoReturn:
        _refuse(self._prefix.rstrip("."))


class JavaBuiltins(dict[str, Any]):
    """The script's own builtins. Only it sees Java: the standard library probes for Jython, and must not find it."""

    def __init__(self, names: dict[str, Any]) -> None:
        super().__init__(names, __import__=self._import)
        self._starred: list[str] = []

    def _import(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Sequence[str] = (), level: int = 0
    ) -> Any:
        parts = name.split(".")
        if parts[0] not in ROOTS:
            return builtins.__import__(name, globals, locals, fromlist, level)
        root = JavaPackage(f"{parts[0]}.")
        target = reduce(getattr, parts[1:], root)
        if fromlist and "*" in fromlist and isinstance(target, JavaPackage):
            self._starred.append(name)
        return target if fromlist else root

    def __missing__(self, name: str) -> NoReturn:
        """After `from java.io import *`, an unknown `File` is a Java class."""
        if self._starred and name[0].isupper():
            _refuse(f"{self._starred[0]}.{name}" if len(self._starred) == 1 else name)
        raise KeyError(name)
