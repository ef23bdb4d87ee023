"""Plans the template of a NetSuite or Salesforce search."""

import re
from itertools import dropwhile

from celigo_nb.errors import Place
from celigo_nb.flows.documents.model import Document, Model, typed
from celigo_nb.flows.plan.mapper_model import Criteria
from celigo_nb.flows.plan.mappers.references import Walked, template_at, words_of_tags
from celigo_nb.flows.plan.paths import EVERY, field_path

_TYPED_VALUE = re.compile(
    r"\{\{\{?(?:(?P<quoted>string|email|id|phone|picklist|multipicklist|reference|textarea|url)"
    r"|boolean|currency|date|datetime|double|int|percent) +(?P<path>[^{}]+)}}}?"
)
"""A `whereClause` can have a field's Salesforce type before a value, which says whether it goes in quotes."""


class _Search(Model):
    expression: str | None = None
    where_clause: str | None = None


def plan_criteria(search: Document, place: Place, walked: Walked | None = None) -> Criteria | None:
    """A search's `expression` or `whereClause`, if it has one, for a row within these loops."""
    stored = typed(_Search, search, place)
    if text := stored.expression:
        return Criteria(
            text=text, template=template_at(text, walked or {}), in_netsuite=True, arguments=_arguments(text)
        )
    if text := stored.where_clause:
        plain = _TYPED_VALUE.sub(_as_soql, text)
        return Criteria(text=text, template=template_at(plain, walked or {}), in_netsuite=False, arguments=[])
    return None


def _arguments(template: str) -> list[list[str]]:
    """The paths from the record that helpers are given. In `#each` and `#with`, a name may start elsewhere."""
    if re.search(r"#(each|with)\b", template):
        return []
    paths = []
    for words in words_of_tags(template):
        helper_on = dropwhile(lambda word: word in ("if", "unless", "else"), words)
        paths += [field_path(word) for word in list(helper_on)[1:] if word]
    return [[str(key) for key in path] for path in paths if path and EVERY not in path]


def _as_soql(tag: re.Match[str]) -> str:
    value = "{{{" + tag["path"] + "}}}"
    return f"'{value}'" if tag["quoted"] else value
