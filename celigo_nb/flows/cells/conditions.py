"""Python-style conditions to the platform's filter rules. They are parsed, never evaluated."""

import ast
import keyword
import re
import sys
import warnings
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from celigo_nb.errors import suggest
from celigo_nb.flows.cells.habits import NAN_WORDS, is_date_part, is_nan, reworded
from celigo_nb.flows.cells.yaml_writing import for_cell
from celigo_nb.flows.hook_points import SETTINGS_SCOPES

MAX_LENGTH = 20_000
MAX_DEPTH = 100

Rule = list[Any]

_COMPARISONS: dict[type[ast.cmpop], str] = {
    ast.Eq: "equals",
    ast.Is: "equals",
    ast.NotEq: "notequals",
    ast.IsNot: "notequals",
    ast.Gt: "greaterthan",
    ast.GtE: "greaterthanequals",
    ast.Lt: "lessthan",
    ast.LtE: "lessthanequals",
}
_ARITHMETIC: dict[type[ast.operator], str] = {
    ast.Add: "add",
    ast.Sub: "subtract",
    ast.Mult: "multiply",
    ast.Div: "divide",
    ast.Mod: "modulo",
}
_TEXT_TESTS = ("startswith", "endswith", "contains", "matches")
_CASES = {"lower": "lowercase", "upper": "uppercase"}
_CONVERSIONS = {"string": "string", "str": "string", "number": "number", "float": "number"}
_CONVERSIONS |= {"boolean": "boolean", "epochtime": "epochtime"}
_ROUNDINGS = {"abs": "abs", "floor": "floor", "ceil": "ceiling", "ceiling": "ceiling"}
_WORDS = {"true": True, "false": False, "null": None}
FALSY = ("false", "0", "[]", "{}")

_OPERATOR_WORDS = {"and", "or", "not", "in", "is", "if", "else", "None", "True", "False"}
RESERVED_WORDS = {*_OPERATOR_WORDS, *_WORDS, *NAN_WORDS}
"""A field with one of these names is written in backticks."""
_TOO_DEEP = f"It is nested more than {MAX_DEPTH} deep"
_BEYOND_RULES = "Anything else takes a script, or a field that a transform has worked out"
_STAND_IN = "__odd_name_"

# Text and numbers stay as they are. A name may be one that Python cannot parse.
_TOKEN = (
    r"""(?P<text>"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')|`(?P<quoted>[^`]+)`"""
    r"|(?<=[\w{marks}`\]]\.)(?P<member>[\w{marks}]+)|(?P<number>\d\w*(?:\.\d*(?:[eE][+-]?\d+)?)?)|(?P<name>[\w{marks}]+)"
)


class ConditionError(ValueError):
    """A condition that cannot be put as filter rules."""

    condition = ""
    """As it was typed."""

    @property
    def sentence(self) -> str:
        """The cause and, where a habit from another language is to blame, the condition to write."""
        if not (instead := _if_readable(reworded(self.condition))):
            return f"{self}{'' if str(self).endswith('?') else '.'}"
        cause, for_text = str(self).split(". ")[0], _if_readable(reworded(self.condition, lengths_of_text=True))
        if for_text in (None, instead):
            return f"{cause}. Write:\n    {instead}"
        return f"{cause}. For the length of an array, write:\n    {instead}\nFor that of a text:\n    {for_text}"


def _if_readable(condition: str | None) -> str | None:
    try:
        return condition if condition and parse_condition(condition) else None
    except ConditionError:
        return None


@dataclass
class _Operand:
    rule: Any
    type: str | None
    """None for a field, which takes the type of what it is compared with."""

    def as_type(self, wanted: str) -> Any:
        if self.type is None:
            return [wanted, self.rule]
        if self.type == wanted or {self.type, wanted} == {"number", "epochtime"}:
            return self.rule
        if wanted == "epochtime" and (time := _epoch_time(self.rule)) is not None:
            return time
        raise ConditionError(f"It mixes a {self.type} with a {wanted}")


def _epoch_time(value: Any) -> int | None:
    if not isinstance(value, str) or not re.match(r"\d{4}-\d\d-\d\d", value):
        return None
    try:
        moment = datetime.fromisoformat(value)
    except ValueError:
        return None
    return round(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() * 1000)


def parse_condition(condition: str) -> Rule:
    try:
        return _rules_of(condition)
    except ConditionError as error:
        error.condition = condition if len(condition) <= MAX_LENGTH else ""
        raise


def _rules_of(condition: str) -> Rule:
    if len(condition) > MAX_LENGTH:
        raise ConditionError(f"It is longer than {MAX_LENGTH} characters")
    # What was copied for a flow cell may be in YAML's quotes.
    if condition.startswith("'") and for_cell(unquoted := condition[1:-1].replace("''", "'")) == condition:
        condition = unquoted
    odd_names: dict[str, str] = {}

    def stand_in(match: re.Match[str]) -> str:
        name = match["quoted"] or match["member"] or match["name"]
        if name is None or match["name"] in _OPERATOR_WORDS:
            return match[0]
        # Python would rewrite some letters outside ASCII: it reads nº as no.
        if not match["quoted"] and name.isascii() and name.isidentifier() and not keyword.iskeyword(name):
            return name
        odd_names[placeholder := f"{_STAND_IN}{len(odd_names)}"] = name
        # The spaces keep it from joining a name that it touches.
        return f" {placeholder} "

    # Accents and vowel signs are part of a name, though not of \w.
    marks = "".join(sorted(each for each in set(condition) if not each.isalnum() and f"a{each}".isidentifier()))
    token = re.compile(_TOKEN.format(marks=marks))
    source, code = token.sub(stand_in, condition), token.sub("", condition)
    if "[*]" in code:
        raise ConditionError(
            "A filter has no [*]. Test one element, as in lines[0].sku, or search the array's JSON, as in "
            """'"sku":"TEA"' in lines. In a table, open the array into rows and use Elements where"""
        )
    if "#" in code:
        raise ConditionError("It has a # outside quotes; put an odd field name in `backticks`")
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source.replace("\n", " ").strip(), mode="eval")
        rules = _Translator(odd_names).condition(tree.body)
    except ConditionError as error:
        as_typed = re.sub(rf"{_STAND_IN}\d+", lambda name: f"`{odd_names.get(name[0], name[0])}`", str(error))
        raise ConditionError(as_typed) from None
    except (SyntaxError, ValueError) as error:
        if "leading zeros" in str(error):
            raise ConditionError("A number cannot start with 0. Put such a code in quotes") from None
        raise ConditionError(_TOO_DEEP if "too many nested" in str(error) else _syntax_advice(code)) from None
    except (RecursionError, MemoryError):
        raise ConditionError(_TOO_DEEP) from None
    if _too_deep(rules):
        raise ConditionError(_TOO_DEEP)
    return rules


def _too_deep(rule: Any, depth: int = 0) -> bool:
    return isinstance(rule, list) and (depth > MAX_DEPTH or any(_too_deep(each, depth + 1) for each in rule))


def _syntax_advice(code: str) -> str:
    if re.search(r"=[<>]", code):
        return "Compare with >= and <="
    if re.search(r"(?<![=!<>])=(?!=)|[=!]==", code):
        return "Compare with == and !="
    if re.search(r"&&|\|\||!(?!=)", code):
        return "Write and, or and not in place of &&, || and !"
    if re.search(r"\$|\{\{", code):
        return "Name a field as it is, such as total or customer.name, without $. or {{ }}"
    return "It is not a whole condition; put text in quotes, and an odd field name in `backticks`"


def _joined(operator: str, rules: list[Rule]) -> Rule:
    return rules[0] if len(rules) == 1 else [operator, *rules]


class _Translator:
    def __init__(self, odd_names: dict[str, str]) -> None:
        self._odd_names = odd_names

    def condition(self, node: ast.expr) -> Rule:
        match node:
            case ast.BoolOp(op, values):
                return ["and" if isinstance(op, ast.And) else "or", *map(self.condition, values)]
            case ast.UnaryOp(ast.Not(), operand):
                return ["not", self.condition(operand)]
            case ast.Compare(first, operators, rest):
                pairs = zip([first, *rest], operators, rest, strict=False)
                return _joined("and", [self._comparison(*pair) for pair in pairs])
            case ast.Call(ast.Attribute(subject, test), [argument], []) if test in _TEXT_TESTS:
                _refuse_accessor(subject, test)
                options = argument.elts if isinstance(argument, ast.Tuple) and argument.elts else [argument]
                return _joined("or", [[test, self._text(subject), self._text(each)] for each in options])
        operand_ = self._operand(node)
        if operand_.type is None:
            # The platform's `boolean` holds for true alone, so `not email` would hold for every record.
            text = operand_.as_type("string")
            return ["and", ["notempty", text], *(["notequals", text, each] for each in FALSY)]
        if operand_.type != "boolean" or not isinstance(operand_.rule, list):
            raise ConditionError("It is a value, not a test; compare a field with it")
        return ["equals", operand_.as_type("boolean"), True]

    def _comparison(self, left: ast.expr, operator: ast.cmpop, right: ast.expr) -> Rule:
        if isinstance(operator, ast.In | ast.NotIn):
            return self._membership(left, right, negated=isinstance(operator, ast.NotIn))
        name = _COMPARISONS[type(operator)]
        ordering = name not in ("equals", "notequals")
        first, second = (self._operand(each) if ordering else self._exact(each) for each in (left, right))
        if "null" in (first.type, second.type) and not ordering:
            other = second if first.type == "null" else first
            return ["empty" if name == "equals" else "notempty", other.as_type(other.type or "string")]
        types = [each.type for each in (first, second) if each.type]
        if "null" in types:
            raise ConditionError("None can only be tested with is, is not, == or !=")
        dated = ordering and any(_epoch_time(each.rule) is not None for each in (first, second))
        if "epochtime" in types or (dated and len(types) == 1):
            types = ["epochtime"]
        wanted = types[0] if types else "number" if ordering else "string"
        return [name, first.as_type(wanted), second.as_type(wanted)]

    def _membership(self, left: ast.expr, right: ast.expr, *, negated: bool) -> Rule:
        if isinstance(right, ast.Constant):
            raise ConditionError('After in, write a list such as ["a", "b"], or a field to search')
        if not isinstance(right, ast.List | ast.Tuple | ast.Set):
            return ["doesnotcontain" if negated else "contains", self._text(right), self._text(left)]
        if not right.elts:
            raise ConditionError("The list after in is empty")
        operator = ast.NotEq() if negated else ast.Eq()
        return _joined("and" if negated else "or", [self._comparison(left, operator, each) for each in right.elts])

    def _exact(self, node: ast.expr) -> _Operand:
        """An operand of == or !=. A whole number beyond 2^53 enters a run as text, so only text can equal it."""
        operand = self._operand(node)
        is_long = isinstance(operand.rule, int) and abs(operand.rule) > 2**53 - 1
        return _Operand(str(operand.rule), "string") if is_long else operand

    def _text(self, node: ast.expr) -> Any:
        return self._operand(node).as_type("string")

    def _number(self, node: ast.expr) -> Any:
        return self._operand(node).as_type("number")

    def _operand(self, node: ast.expr) -> _Operand:
        if is_nan(node):
            raise ConditionError("In a record, a missing value is None and never NaN. Test for it with is None")
        if is_date_part(node):
            raise ConditionError('A condition has no .dt. Compare the date itself, as in created >= "2024-01-01"')
        match node:
            case ast.Constant(value):
                return _literal(value)
            case ast.Name(word) if word in _WORDS:
                return _literal(_WORDS[word])
            case ast.UnaryOp(ast.USub(), ast.Constant(int() | float() as value)):
                return _literal(-value)
            case ast.BinOp(left, operator, right) if type(operator) in _ARITHMETIC:
                return _Operand([_ARITHMETIC[type(operator)], self._number(left), self._number(right)], "number")
            case ast.BinOp(_, ast.BitAnd() | ast.BitOr(), _) | ast.UnaryOp(ast.Invert(), _):
                raise ConditionError("Write and, or and not in place of &, | and ~")
            case ast.Call(ast.Attribute(subject, method), [], []) if method in _CASES:
                _refuse_accessor(subject, method)
                return _Operand([_CASES[method], self._text(subject)], "string")
            case ast.Call(ast.Name(function), [argument], []) if function in _CONVERSIONS:
                kind = _CONVERSIONS[function]
                return _Operand([kind, self._operand(argument).rule], kind)
            case ast.Call(ast.Name(function), [argument], []) if function in _ROUNDINGS:
                return _Operand([_ROUNDINGS[function], self._number(argument)], "number")
            case ast.Call(ast.Name(function) | ast.Attribute(_, function)):
                known = [*_TEXT_TESTS, *_CASES, *_CONVERSIONS, *_ROUNDINGS]
                advice = "It is used wrongly here." if function in known else suggest(function, known)
                advice += f" {_BEYOND_RULES}." * advice.startswith("Choose")
                raise ConditionError(f"It calls {function}(). {advice.removesuffix('.')}")
        keys = self._path(node)
        is_setting = len(keys) > 2 and keys[0] == "settings" and keys[1] in SETTINGS_SCOPES
        path = stored_path(keys[is_setting:])
        return _Operand(["settings" if is_setting else "extract", path], None)

    def _path(self, node: ast.expr) -> list[str]:
        match node:
            case ast.Name(name):
                return [self._odd_names.get(name, name)]
            case ast.Attribute(parent, name):
                return [*self._path(parent), self._odd_names.get(name, name)]
            case ast.Subscript(parent, ast.Constant(int() | str() as key)):
                return [*self._path(parent), str(key)]
        raise ConditionError(f"Filter rules have no way to say {ast.unparse(node)}")


def _refuse_accessor(subject: ast.expr, method: str) -> None:
    """Refuses pandas' `.str`, which would read as a field that no record has."""
    if isinstance(subject, ast.Attribute) and subject.attr == "str":
        raise ConditionError(f"Leave out .str, as in name.{method}(...)")


def stored_path(keys: list[str]) -> str:
    """How a rule's `extract` names the field with these keys."""
    return ".".join(map(_path_key, keys))


def _path_key(key: str) -> str:
    if key and not re.search(r"[.\[]", key):
        return key
    if re.fullmatch(r"""[^\s\]'"][^\]]*""", key):
        return f"[{key}]"
    if "'" in key and '"' in key:
        raise ConditionError(f"A path has no way to name the field {key}")
    return f'["{key}"]' if "'" in key else f"['{key}']"


def _literal(value: object) -> _Operand:
    match value:
        case None:
            return _Operand(None, "null")
        case bool():
            return _Operand(value, "boolean")
        case int() | float() if abs(value) <= sys.float_info.max:
            return _Operand(value, "number")
        case str():
            return _Operand(value, "string")
    raise ConditionError(f"Filter rules have no way to say {value!r}")
