"""The base of every part of a plan."""

import msgspec


class Part(msgspec.Struct, rename="camel", kw_only=True):
    pass


def kind_tag(class_name: str) -> str:
    """The `kind` by which the engine tells the members of a union apart."""
    return class_name[0].lower() + class_name[1:]
