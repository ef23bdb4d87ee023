"""Java's packages, as Jython lets a script import them."""

import builtins
from collections.abc import Sequence
from functools import reduce
from typing import Any, NoReturn

from celigo_nb.platforms.script_snap.python_host.java_collections import (
    ArrayList,
    HashMap,
    LinkedHashMap,
    NoSuchElementException,
)
from celigo_nb.platforms.script_snap.python_host.journal import Journal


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


def _refuse(name: str, journal: Journal) -> NoReturn:
    details = {"feature": f"The Java class {name}", "effect": "the script threw where it used it"}
    journal.write("finding", "not-simulated", details)
    raise MissingJavaClass(f"The Java class {name} is not simulated. These are: {', '.join(CLASSES)}.")


class JavaPackage:
    def __init__(self, prefix: str, journal: Journal) -> None:
        self._prefix, self._journal = prefix, journal
        self.__all__ = [name.removeprefix(prefix) for name in CLASSES if f"{name.rpartition('.')[0]}." == prefix]

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        path = self._prefix + name
        if not name[0].isupper():
            return JavaPackage(f"{path}.", self._journal)
        return CLASSES.get(path) or _refuse(path, self._journal)

    def __call__(self, *_: object) -> NoReturn:
        _refuse(self._prefix.rstrip("."), self._journal)


class JavaBuiltins(dict[str, Any]):
    """The script's own builtins. Only it sees Java: the standard library probes for Jython, and must not find it."""

    def __init__(self, names: dict[str, Any], journal: Journal) -> None:
        super().__init__(names, __import__=self._import)
        self._journal = journal
        self._starred: list[str] = []

    def _import(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Sequence[str] = (), level: int = 0
    ) -> Any:
        parts = name.split(".")
        if parts[0] not in ROOTS:
            return builtins.__import__(name, globals, locals, fromlist, level)
        root = JavaPackage(f"{parts[0]}.", self._journal)
        target = reduce(getattr, parts[1:], root)
        if fromlist and "*" in fromlist and isinstance(target, JavaPackage):
            self._starred.append(name)
        return target if fromlist else root

    def __missing__(self, name: str) -> NoReturn:
        """After `from java.io import *`, an unknown `File` is a Java class."""
        if self._starred and name[0].isupper():
            _refuse(f"{self._starred[0]}.{name}" if len(self._starred) == 1 else name, self._journal)
        raise KeyError(name)
