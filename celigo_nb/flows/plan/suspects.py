"""What lint asks the engine about a script's code, as labextension/src/engine/inspector/suspects.ts finds it."""

import msgspec


class Use(msgspec.Struct, rename="camel"):
    name: str
    line: int
    in_scope: list[str] = msgspec.field(default_factory=list)
    """For an undefined name: those that the script has defined there."""


class Suspects(msgspec.Struct, rename="camel"):
    undefined_names: list[Use] = msgspec.field(default_factory=list)
    console_methods: list[Use] = msgspec.field(default_factory=list)
    async_functions: list[Use] = msgspec.field(default_factory=list)
    globals: list[str] = msgspec.field(default_factory=list)
