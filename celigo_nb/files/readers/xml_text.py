"""Reads XML: a record for each match of an XPath."""

import re
from collections.abc import Iterator
from typing import Any

from lxml import etree

from celigo_nb.files.readers.source_file import SourceFile
from celigo_nb.nesting import MAX_DEPTH
from celigo_nb.plan.file_settings import XmlRules

_TEXT_NODE = "&txt"


def read(file: SourceFile) -> Iterator[Any]:
    """Whole, because an XPath can look anywhere."""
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
        record = _automatic(element) if rules.automatic else _Shaper(rules).shape(element, "")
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
        raise file.refusal(f"Bad XML: {error.msg}.{advice}") from None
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
    """White space between child elements is layout."""
    text = "".join(filter(None, [element.text, *(child.tail for child in element)]))
    return "" if len(element) and text.isspace() else text


def _only_path(file: SourceFile, root: Any) -> str:
    """With no settings, the root's children are the records if they are plainly a list."""
    is_list = len({child.tag for child in root}) <= 1 and not any(_wraps_a_list(child) for child in root)
    if file.settings.type == "xml" or not is_list:
        raise file.refusal(f"Nothing says which elements are the records. {_path_advice(root)}")
    return "/*/*"


def _wraps_a_list(element: Any) -> bool:
    return len(element.getparent()) == 1 and len(element) > 1 and len({child.tag for child in element}) == 1


def _path_advice(root: Any) -> str:
    repeated = (each for each in root.iter("*") if (after := each.getnext()) is not None and after.tag == each.tag)
    likely = next(repeated, root[0] if len(root) else root)
    path = "".join(f"/{_name(each)}" for each in [*reversed(list(likely.iterancestors())), likely])
    return f'Set file.xml.resourcePath, perhaps to "{path}".'


def _automatic(element: Any) -> dict[str, Any]:
    """Every child is an array; attributes go under `$`, and text under `_`."""
    shaped: dict[str, Any] = {"$": _attributes(element)} if element.attrib else {}
    if text := _own_text(element):
        shaped["_"] = text
    for child in element:
        shaped.setdefault(_name(child), []).append(_automatic(child))
    return shaped


class _Shaper:
    def __init__(self, rules: XmlRules) -> None:
        self._rules = rules

    def shape(self, element: Any, path: str) -> Any:
        """`path` leads from the record's element."""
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
        """A stored path may start at the document's root, at the record's element, or below it."""
        if not stored:
            return []
        names = [_name(each) for each in [element, *element.iterancestors()]][path.count("/") :]
        starts = ["/" + "/".join(reversed(names)), f"/{names[0]}"]
        paths = ["/" + each.strip("/") for each in stored]
        return [next((each[len(start) :] for start in starts if each.startswith(f"{start}/")), each) for each in paths]
