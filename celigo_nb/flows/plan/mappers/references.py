"""Ties the wildcards of version 1 paths and templates to the loops that walk their arrays."""

import re

from celigo_nb.flows.plan.mapper_model import Reference, Template
from celigo_nb.flows.plan.paths import EVERY, FieldPath, field_path

_TAG = re.compile(r"\{\{.*?}}", re.DOTALL)
_TAG_WORD = re.compile(r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|(?P<path>(?:\[[^\]]*]|[^\s(){}"'=~|#\[\]])+)""")

Walked = dict[FieldPath, int]
"""The arrays that enclosing loops walk: a loop's number by the path up to its wildcard."""


def reference_at(path: FieldPath, walked: Walked, *, xml: bool = False) -> Reference:
    start = next((end for end in range(len(path), 0, -1) if path[:end] in walked), 0)
    return Reference(loop=walked.get(path[:start]), path=path[start:], xml=xml)


def template_at(text: str, walked: Walked) -> Template:
    """Handlebars has no wildcards, so each path with one gives way to a name."""
    references: dict[str, Reference] = {}

    def renamed(word: re.Match[str]) -> str:
        path = field_path(word["path"] or "")
        if EVERY not in path:
            return word[0]
        name = f"$each{len(references)}"
        references[name] = reference_at(path, walked)
        return f"@root.{name}"

    return Template(text=_TAG.sub(lambda tag: _TAG_WORD.sub(renamed, tag[0]), text), references=references)


def words_of_tags(template: str) -> list[list[str]]:
    """For each tag, its helpers' names and its paths. Text in quotes is left blank."""
    return [[word["path"] or "" for word in _TAG_WORD.finditer(tag)] for tag in _TAG.findall(template)]
