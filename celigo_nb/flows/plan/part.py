"""The base classes of everything in a plan."""

import msgspec


class Part(msgspec.Struct, rename="camel", kw_only=True):
    """The engine gets it as a JSON object with camelCase keys."""


class Tagged(Part, tag_field="kind", tag=lambda name: name[0].lower() + name[1:]):
    """A member of a union. Its JSON has a `kind`, which for the class `PreMap` is "preMap"."""
