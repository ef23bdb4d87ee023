"""Writes labextension/src/generated/: TypeScript types for the JSON that Python sends and receives.

Run it as `make types`. Bundling needs no types, so only `tsc`, eslint and editors read these files.
"""

import json
from importlib import import_module
from pathlib import Path
from typing import Any, get_origin

from msgspec import inspect

MODULES = {
    "plan": ["celigo_nb.flows.plan.model", "celigo_nb.flows.plan.mapper_model"],
    "protocol": [
        "celigo_nb.engine.protocol",
        "celigo_nb.engine.recovery",
        "celigo_nb.flows.reasons",
        "celigo_nb.trace.hook_calls",
    ],
    "explorer": ["celigo_nb.display.protocol"],
    "routing": ["celigo_nb.workspace.routing.protocol"],
    "debugger": ["celigo_nb.display.debugger.protocol", "celigo_nb.display.debugger.view_protocol"],
    "lesson": ["celigo_nb.commands.lessons.protocol"],
    "live": ["celigo_nb.course.live", "celigo_nb.course.marking_protocol"],
    "profile": ["celigo_nb.display.profile.protocol"],
}
"""Each file to write, and its modules. A file holds their public Structs, TypedDicts, dataclasses, NamedTuples and
type aliases, with every class that those refer to."""

_FOLDER = Path(__file__).parents[1] / "labextension/src/generated"
_JSON = "export type Json = null | boolean | number | string | Json[] | { [key: string]: Json }"
_SCALARS = {
    inspect.AnyType: "Json",
    inspect.NoneType: "null",
    inspect.BoolType: "boolean",
    inspect.IntType: "number",
    inspect.FloatType: "number",
    inspect.StrType: "string",
    inspect.DateTimeType: "string",
    inspect.BytesType: "string",
}
_Class = inspect.StructType | inspect.TypedDictType | inspect.DataclassType | inspect.NamedTupleType


class Declarations:
    """The TypeScript declarations of one file."""

    def __init__(self) -> None:
        self.by_name = {"Json": _JSON}
        self._classes: dict[str, type] = {}

    def type_of(self, info: inspect.Type) -> str:
        """The TypeScript for a type. Each class in it is declared on the way."""
        match info:
            case inspect.UnionType(types):
                return " | ".join(dict.fromkeys(map(self.type_of, types)))
            case inspect.LiteralType(values):
                return " | ".join(map(json.dumps, values))
            case inspect.CollectionType(item_type):
                return f"Array<{self.type_of(item_type)}>"
            case inspect.TupleType(item_types):
                return f"[{', '.join(map(self.type_of, item_types))}]"
            case inspect.DictType(key_type, value_type):
                return f"{{ [key: {self.type_of(key_type)}]: {self.type_of(value_type)} }}"
            case inspect.StructType(cls) if info.tag and cls.__subclasses__():
                # A field of a tagged base class holds any of its subclasses.
                kinds = (self.declare(inspect.type_info(each)) for each in _descendants(cls))
                return self.alias(f"Any{self.declare(info)}", " | ".join(kinds))
        return self.declare(info) if isinstance(info, _Class) else _SCALARS[type(info)]

    def alias(self, name: str, meaning: str) -> str:
        self.by_name[name] = f"export type {name} = {meaning}"
        return name

    def declare(self, info: Any) -> str:
        name: str = info.cls.__name__
        if name in self._classes:
            assert self._classes[name] is info.cls, f"Two classes are called {name}."
            return name
        self._classes[name] = info.cls
        members = [self._member(field, info) for field in info.fields]
        if isinstance(info, inspect.NamedTupleType) or getattr(info, "array_like", False):
            return self.alias(name, f"[{', '.join(members)}]")
        if getattr(info, "tag", None):
            members.insert(0, f"{info.tag_field}: {json.dumps(info.tag)}")
        return self.alias(name, "\n  ".join(["{", *members]) + "\n}")

    def _member(self, field: inspect.Field, owner: _Class) -> str:
        # A default is written out like any other value. Only UNSET and a TypedDict's NotRequired leave a field out.
        has_default = field.default is not inspect.NODEFAULT or field.default_factory is not inspect.NODEFAULT
        optional = not field.required and (not has_default or _omits_defaults(owner))
        return f"{field.encode_name}{'?' if optional else ''}: {self.type_of(field.type)}"


def _omits_defaults(info: _Class) -> bool:
    return isinstance(info, inspect.StructType) and info.cls.__struct_config__.omit_defaults


def _descendants(cls: type) -> list[type]:
    return [each for child in cls.__subclasses__() for each in (child, *_descendants(child))]


def typescript_for(modules: list[str]) -> str:
    declarations = Declarations()
    for module in modules:
        public = {name: value for name, value in vars(import_module(module)).items() if not name.startswith("_")}
        for name, value in public.items():
            is_own_class = isinstance(value, type) and value.__module__ == module
            if is_own_class and isinstance(info := inspect.type_info(value), _Class):
                declarations.declare(info)
            elif get_origin(value):
                declarations.alias(name, declarations.type_of(inspect.type_info(value)))
    header = f"// Written by scripts/write_types.py. Each field is documented in {', '.join(modules)}."
    return "\n\n".join([header, *declarations.by_name.values()]) + "\n"


if __name__ == "__main__":
    _FOLDER.mkdir(exist_ok=True)
    for file, its_modules in MODULES.items():
        (_FOLDER / f"{file}.ts").write_text(typescript_for(its_modules), encoding="utf-8")
