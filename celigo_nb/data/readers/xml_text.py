"""Reads XML: a record for each match of an XPath."""

import re
from collections.abc import Iterator
from typing import Any

from lxml import etree

from celigo_nb.data.readers.source_file import SourceFile
from celigo_nb.flows.plan.file_settings import XmlRules
from celigo_nb.nesting import MAX_DEPTH

_TEXT_NODE = "&txt"
_LIST_NAME = re.compile(r"root|data|export|feed|catalog(ue)?|response|result|table|.*(list|set|[^su]s)", re.IGNORECASE)
_ABOUT_THE_LIST = re.compile(r".*count|total|size|date|timestamp|(generated|exported|created).*", re.IGNORECASE)
# Where libxml2's messages go on to quote the document.
_QUOTED_CONTENT = re.compile(r"(\n|:? ?<!|,? Bytes:|, line \d+, column).*|(?<=Entity) '.*?'", re.DOTALL)


def read(file: SourceFile) -> Iterator[Any]:
    """Parses the whole file before it gives a record, because an XPath can look anywhere."""
    root = _root(file)
    settings = file.settings
    rules = settings.xml_rules or XmlRules()
    path = (settings.xml and settings.xml.resource_path) or _only_path(file, root)
    prefixes = {prefix: uri for each in root.iter("*") for prefix, uri in each.nsmap.items() if prefix}
    try:
        found = root.getroottree().xpath(path, namespaces=prefixes)
    except etree.XPathError as error:
        raise file.refusal(f'file.xml.resourcePath "{path}" is not an XPath for this file: {error}.') from None
    matches = [each for each in found if etree.iselement(each)] if isinstance(found, list) else []
    if not matches and len(root):
        file.misfit(f'resourcePath "{path}" matches no element, so it gave no records', _path_advice(root))
    for element in matches:
        record = _automatic(element) if rules.automatic else _CustomParser(rules).shape(element, "")
        yield record if isinstance(record, dict) else {rules.text_node_name or _TEXT_NODE: record}


def _root(file: SourceFile) -> Any:
    # Without file.encoding, the file's own declaration holds.
    encoding = "utf-8" if file.settings.encoding else None
    content = file.whole_text().encode() if encoding else file.whole_bytes()
    parser = etree.XMLParser(
        encoding=encoding, resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True
    )
    try:
        root = etree.fromstring(content, parser)
    except etree.XMLSyntaxError as error:
        if error.msg.startswith("Excessive depth"):
            raise file.refusal(f"It is nested more than {MAX_DEPTH} deep.", error.lineno) from None
        advice = " Set the export's file.encoding." * ("encoding" in error.msg.lower())
        if "entity" in error.msg.lower():
            advice = " Write & as &amp;."
        cause = _QUOTED_CONTENT.sub("", error.msg).rstrip(" .!")
        raise file.refusal(f"Bad XML: {cause}.{advice}", "line {}, column {}".format(*error.position)) from None
    declarations = root.getroottree().docinfo.internalDTD
    if (declarations is not None and declarations.entities()) or next(root.iter(etree.Entity), None) is not None:
        raise file.refusal("It has entities of its own, which are not expanded. Write their text in their place.")
    for element in root.iter("*"):
        # An XPath has no way to name a default namespace.
        if element.prefix is None:
            element.tag = etree.QName(element).localname
    return root


def _name(element: Any) -> str:
    local = etree.QName(element).localname
    return f"{element.prefix}:{local}" if element.prefix else local


def _attributes(element: Any) -> dict[str, str]:
    prefixes = {uri: f"{prefix}:" for prefix, uri in element.nsmap.items() if prefix}
    names = ((etree.QName(name), value) for name, value in element.attrib.items())
    return {prefixes.get(name.namespace, "") + name.localname: value for name, value in names}


def _own_text(element: Any) -> str:
    """An element's text without its children's. White space between children is only layout."""
    text = "".join(filter(None, [element.text, *(child.tail for child in element)]))
    return "" if len(element) and text.isspace() else text


def _only_path(file: SourceFile, root: Any) -> str:
    """With no settings, the root's children are the records if they are plainly a list."""
    is_list = len({child.tag for child in root}) <= 1 and not any(_wraps_a_list(child) for child in root)
    # Those with a namespace, such as xsi:schemaLocation, describe the document.
    attributes = [name for name in root.attrib if not name.startswith("{") and name != "version"]
    has_one_field = len(root) == 1 and not len(root[0]) and not root[0].attrib
    is_record = _own_text(root).strip() or ((attributes or has_one_field) and not _is_named_as_list(root))
    if file.settings.type == "xml" or not is_list or is_record:
        reason = f"Nothing says which elements are the records. {_path_advice(root)}"
        raise file.refusal(reason, root.sourceline)
    if left_out := [name for name in attributes if not _ABOUT_THE_LIST.fullmatch(name)]:
        file.misfit(f"the attributes of <{_name(root)}> ({', '.join(left_out)}) are in no record", _path_advice(root))
    return "/*/*"


def _is_named_as_list(element: Any) -> bool:
    name = etree.QName(element).localname
    return bool(_LIST_NAME.fullmatch(name)) or any(_is_named_after(element, child) for child in element[:1])


def _is_named_after(parent: Any, child: Any) -> bool:
    """Whether the parent is named for a list of the child, as `orders` or `ArrayOfOrder` is for `order`."""
    outer, inner = (etree.QName(each).localname.lower() for each in (parent, child))
    return len(inner) > 2 and inner != outer and inner.removesuffix("y") in outer


def _wraps_a_list(element: Any) -> bool:
    if len(element.getparent()) > 1 or _is_named_after(element.getparent(), element):
        return False
    return len(element) > 1 and len({child.tag for child in element}) == 1


def _path_advice(root: Any) -> str:
    repeated = (each for each in root.iter("*") if (after := each.getnext()) is not None and after.tag == each.tag)
    likely = next(repeated, root[0] if len(root) else root)
    choices = [likely]
    if (parent := likely.getparent()) is not None:
        has_fields = parent.attrib or any(each.tag != likely.tag for each in parent)
        if has_fields or not _is_named_as_list(parent):
            choices.insert(0, parent)
    paths = (f'"{_path(each)}" for a record per <{_name(each)}>' for each in choices)
    return f"Set file.xml.resourcePath, perhaps to {', or to '.join(paths)}."


def _path(element: Any) -> str:
    return "".join(f"/{_name(each)}" for each in [*reversed(list(element.iterancestors())), element])


def _automatic(element: Any) -> dict[str, Any]:
    """The parser's automatic mode: every child is an array, attributes go under `$`, and text under `_`."""
    shaped: dict[str, Any] = {"$": _attributes(element)} if element.attrib else {}
    if text := _own_text(element):
        shaped["_"] = text
    for child in element:
        shaped.setdefault(_name(child), []).append(_automatic(child))
    return shaped


class _CustomParser:
    """Turns an element into a value by the XML parser's own rules, such as `listNodes`."""

    def __init__(self, rules: XmlRules) -> None:
        self._rules = rules

    def shape(self, element: Any, path: str) -> Any:
        """The element's value. `path` leads to it from the record's element."""
        rules = self._rules
        shaped: dict[str, Any] = {
            f"{rules.attribute_prefix or ''}{name}": self._cleaned(value)
            for name, value in _attributes(element).items()
        }
        children: dict[str, list[Any]] = {}
        for child in element:
            if self._is_kept(below := f"{path}/{_name(child)}", child):
                children.setdefault(_name(child), []).append(self.shape(child, below))
        for name, values in children.items():
            if name in shaped:
                values.insert(0, shaped[name])
            is_list = len(values) > 1 or f"{path}/{name}" in self._paths(rules.list_nodes, element, path)
            shaped[name] = values if is_list else values[0]
        if text := self._cleaned(_own_text(element)):
            return shaped | {rules.text_node_name or _TEXT_NODE: text} if shaped else text
        return shaped

    def _cleaned(self, text: str) -> str:
        text = re.sub("[\r\n]", "", text) if self._rules.strip_new_line_chars else text
        return text.strip() if self._rules.trim_spaces else text

    def _is_kept(self, path: str, element: Any) -> bool:
        included = self._paths(self._rules.include_nodes, element, path)
        on_the_way = (f"{each}/".startswith(f"{path}/") or path.startswith(f"{each}/") for each in included)
        return path not in self._paths(self._rules.exclude_nodes, element, path) and (not included or any(on_the_way))

    @staticmethod
    def _paths(stored: list[str] | None, element: Any, path: str) -> list[str]:
        """A rule's paths from the record's element. They may be stored from the root, from it, or from below it."""
        if not stored:
            return []
        names = [_name(each) for each in [element, *element.iterancestors()]][path.count("/") :]
        starts = ["/" + "/".join(reversed(names)), f"/{names[0]}"]
        paths = ["/" + each.strip("/") for each in stored]
        return [next((each[len(start) :] for start in starts if each.startswith(f"{start}/")), each) for each in paths]
