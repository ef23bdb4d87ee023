"""Reads a mapping that stands alone, by the very code that reads it in a flow cell."""

from contextlib import suppress

from ruamel.yaml import YAML, nodes
from ruamel.yaml.error import YAMLError

from celigo_nb.flows.cells.shorthand import FlowCell
from celigo_nb.flows.cells.yaml_reading import CellYaml
from celigo_nb.flows.documents.hook_flow import STEP
from celigo_nb.flows.documents.model import Path
from celigo_nb.flows.documents.store import Store

_IMPORT: Path = ("pageProcessors", 0, "import")
_MAPPING_FIELDS = {"mappings", "mapping"}
_FIELDS_BESIDE = {"lookups", "inputContext"}


def mapping_cell(text: str, store: Store) -> FlowCell:
    """A flow cell whose one import has this mapping. Its lines are those of `text`."""
    field = _field_of_import(text)
    yaml = CellYaml(text, "The mapping", root=(*_IMPORT, *field))
    if not yaml.value or not isinstance(yaml.value, dict | list):
        yaml.refuse_at((*_IMPORT, *field), "Write a row for each field to send, such as `externalId: $.id`.")
    fields = {field[0]: yaml.value} if field else dict(yaml.value)
    yaml.value = {"pageProcessors": [{"import": {"name": STEP} | fields}]}
    return FlowCell("a mapping alone", yaml, store)


def _field_of_import(text: str) -> tuple[str, ...]:
    """The field of an import whose value the text is. Empty if the text has such fields itself."""
    # A text that cannot be read is refused when it is read in earnest.
    with suppress(YAMLError, ValueError, OverflowError, AssertionError, RecursionError):
        top = YAML(typ="safe", pure=True).compose(text.replace("\t", " "))
        if isinstance(top, nodes.MappingNode):
            values = {str(key.value): value for key, value in top.value}
            if values.keys() <= {"fields", "lists"} and all(isinstance(x, nodes.SequenceNode) for x in values.values()):
                return ("mapping",)
            held = [values[name] for name in values.keys() & _MAPPING_FIELDS]
            is_nested = any(isinstance(each, nodes.CollectionNode) for each in held)
            if is_nested and values.keys() <= _MAPPING_FIELDS | _FIELDS_BESIDE:
                return ()
    return ("mappings",)
