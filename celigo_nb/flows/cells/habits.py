"""Rewords the habits of pandas, Python and JavaScript as a condition says them. The result is only ever advice."""

import ast
import json
import re
import warnings
from keyword import iskeyword
from typing import Any

_SIGNS = {"&&": "and", "&": "and", "||": "or", "|": "or", "~": "not", "!": "not", "=": "==", "===": "=="}
_SIGNS |= {"!==": "!=", "<>": "!=", "=>": ">=", "=<": "<=", "AND": "and", "OR": "or", "NOT": "not", "IN": "in"}
_PIECE = re.compile(
    r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|`[^`]+`|\b(?:na|case|regex)\s*=|[=!<>]+|&+|\|+|~|(?<!\.)\b[A-Z]+\b"""
    r"|(?<![\w.\[])0\d+(?![\w.])|(?<=\s\[)0\d+(?![\w.])"
)
_MODULES = ("pd", "np", "math", "re")
_RECORD_NAMES = ("df", "row", "record")
_FORMS_BY_NAMES = {
    ("isin", 2): "{0} in {1}",
    ("isna isnull isnan", 1): "{0} is None",
    ("notna notnull", 1): "{0} is not None",
    ("between", 3): "{1} <= {0} <= {2}",
    ("eq equals", 2): "{0} == {1}",
    ("ne", 2): "{0} != {1}",
    ("gt", 2): "{0} > {1}",
    ("ge", 2): "{0} >= {1}",
    ("lt", 2): "{0} < {1}",
    ("le", 2): "{0} <= {1}",
    ("len", 1): "{0}.length",
    ("bool", 1): "{0}",
    ("int parseInt floor", 1): "floor({0})",
    ("round", 1): "floor({0} + 0.5)",
    ("ceil", 1): "ceil({0})",
    ("abs fabs", 1): "abs({0})",
    ("float to_numeric Number parseFloat", 1): "number({0})",
    ("str toString String", 1): "string({0})",
    ("to_datetime Timestamp", 1): "epochtime({0})",
    ("lower casefold toLowerCase", 1): "{0}.lower()",
    ("upper toUpperCase", 1): "{0}.upper()",
    ("startswith startsWith starts_with", 2): "{0}.startswith({1})",
    ("endswith endsWith ends_with", 2): "{0}.endswith({1})",
    ("contains includes", 2): "{0}.contains({1})",
    ("matches search", 2): "{0}.matches({1})",
    ("isdigit isdecimal isnumeric", 1): "{0}.matches('^[0-9]+$')",
}
"""By the names of a function or method, and how many values it takes with its subject."""
_FORMS = {(name, count): form for (names, count), form in _FORMS_BY_NAMES.items() for name in names.split()}
_ANCHORED = {"match": "^(?:{})", "fullmatch": "^(?:{})$"}
NAN_WORDS = ("NaN", "nan")
_DATE_PARTS = "year month day date time hour minute second quarter weekday dayofweek day_of_week dayofyear"
_YEAR_FORMS: dict[type[ast.cmpop], str] = {
    ast.Eq: "{0} >= {1} and {0} < {2}",
    ast.NotEq: "not ({0} >= {1} and {0} < {2})",
    ast.GtE: "{0} >= {1}",
    ast.Gt: "{0} >= {2}",
    ast.Lt: "{0} < {1}",
    ast.LtE: "{0} < {2}",
}
"""Of a date, the first day of the year that it is compared with, and that of the next."""
_BEFORE_DATE_PART = {"month": "^.{5}", "day": "^.{8}", "hour": "^.{11}"}


def is_nan(node: ast.AST) -> bool:
    """Whether it is how pandas or NumPy writes a missing value."""
    match node:
        case ast.Name(name):
            return name in NAN_WORDS
        case ast.Attribute(ast.Name(module), name):
            return module in (*_MODULES, "numpy") and name in (*NAN_WORDS, "NA", "NaT")
        case ast.Call(ast.Name("float"), [ast.Constant(text)]):
            return text in NAN_WORDS
    return False


def is_date_part(node: ast.AST) -> bool:
    """Whether it is such as `created.dt.year`."""
    match node:
        case ast.Attribute(ast.Attribute(_, "dt"), part):
            return part in _DATE_PARTS.split()
    return False


def reworded(condition: str, *, lengths_of_text: bool = False) -> str | None:
    """The condition without its habits. `len` counts an array's elements, or with `lengths_of_text` characters."""
    habits = _Habits()

    def in_python(piece: re.Match[str]) -> str:
        if piece[0].startswith("`"):
            return habits.stand_in(piece[0])
        if piece[0].isdecimal():
            return f'"{piece[0]}"'
        return f" {_SIGNS[piece[0]]} " if piece[0] in _SIGNS else piece[0]

    try:
        with warnings.catch_warnings(action="ignore"):
            tree = _parsed(_PIECE.sub(in_python, condition).replace("\n", " ").strip())
        tree = habits.visit(_TextLengths().visit(tree) if lengths_of_text else tree)
        text = ast.unparse(_DoubleQuotes().visit(tree))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
    for name, stand_in in habits.odd_names.items():
        text = text.replace(stand_in, name)
    # YAML refuses a plain value that starts with a quote of any kind.
    return f"({text})" if text[0] in '`"' else text


def _parsed(text: str) -> ast.expr:
    return ast.parse(text, mode="eval").body


def _filled(form: str, *values: ast.expr) -> ast.expr:
    return _parsed(form.format(*(f"({ast.unparse(each)})" for each in values)))


def _name_and_values(call: ast.Call) -> tuple[str, list[ast.expr]]:
    """Reads `x.f(y)`, `x.str.f(y)`, `f(x, y)` and `pd.f(x, y)` alike."""
    match call.func:
        case ast.Attribute(ast.Name(module), name) if module in _MODULES:
            return name, call.args[::-1] if module == "re" else call.args
        case ast.Attribute(ast.Attribute(subject, "str"), name) | ast.Attribute(subject, name):
            return name, [subject, *call.args]
        case ast.Name(name):
            return name, call.args
    return "", []


class _Habits(ast.NodeTransformer):
    def __init__(self) -> None:
        self.odd_names: dict[str, str] = {}

    def stand_in(self, name: str) -> str:
        """A name that Python can parse, for one in backticks."""
        return self.odd_names.setdefault(name, f"__odd_{len(self.odd_names)}__")

    def visit(self, node: ast.AST) -> Any:
        return ast.Constant(None) if is_nan(node) else super().visit(node)

    def visit_Call(self, node: ast.Call) -> ast.expr:
        match node:
            case ast.Call(ast.Attribute(subject, "get"), [key], []):
                return self.visit_Subscript(ast.Subscript(subject, key))
        self.generic_visit(node)
        name, values = _name_and_values(node)
        options = {each.arg: ast.unparse(each.value) for each in node.keywords}
        if name == "contains" and ast.unparse(node.func).endswith(".str.contains") and len(values) == 2:
            return _pandas_contains(values[0], values[1], options) or node
        if options not in ({}, {"na": "False"}):
            return node
        match name, values:
            case "astype", [subject, ast.Name(kind)]:
                name, values = kind, [subject]
            case "match" | "fullmatch", [subject, ast.Constant(str() as pattern)]:
                name, values = "matches", [subject, ast.Constant(_ANCHORED[name].format(pattern))]
        return _filled(form, *values) if (form := _FORMS.get((name, len(values)))) else node

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        is_column = isinstance(node.value, ast.Name) and node.value.id == "df"
        return ast.Name(node.attr) if is_column else self.generic_visit(node)

    def visit_Subscript(self, node: ast.Subscript) -> ast.expr:
        match node:
            case ast.Subscript(ast.Name(root), ast.Constant(str() as key)) if root in _RECORD_NAMES:
                return ast.Name(key if key.isidentifier() and not iskeyword(key) else self.stand_in(f"`{key}`"))
        self.generic_visit(node)
        return node

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        return _filled("floor({0} / {1})", node.left, node.right) if isinstance(node.op, ast.FloorDiv) else node

    def visit_Compare(self, node: ast.Compare) -> ast.expr:
        self.generic_visit(node)
        match node:
            case ast.Compare(subject, [ast.Eq() | ast.NotEq() as operator], [ast.Constant(None)]):
                return _filled("{0} is None" if isinstance(operator, ast.Eq) else "{0} is not None", subject)
            case ast.Compare(ast.Attribute(ast.Attribute(date, "dt"), unit), [operator], [ast.Constant(int() as n)]):
                if unit == "year" and (form := _YEAR_FORMS.get(type(operator))):
                    return _filled(form, date, *(ast.Constant(f"{year:04}-01-01") for year in (n, n + 1)))
                if unit in _BEFORE_DATE_PART and isinstance(operator, ast.Eq):
                    return _filled(_FORMS["matches", 2], date, ast.Constant(f"{_BEFORE_DATE_PART[unit]}{n:02}"))
            case ast.Compare(ast.Subscript(subject, ast.Slice() as part), [ast.Eq()], [ast.Constant(str() as text)]):
                tests = {f":{len(text)}": "startswith", f"0:{len(text)}": "startswith", f"-{len(text)}:": "endswith"}
                if test := tests.get(ast.unparse(part)):
                    subject = subject.value if isinstance(subject, ast.Attribute) and subject.attr == "str" else subject
                    return _filled(_FORMS[test, 2], subject, ast.Constant(text))
        return node


def _pandas_contains(subject: ast.expr, part: ast.expr, options: dict[str | None, str]) -> ast.expr | None:
    """In pandas the part is a regular expression, unless `regex=False`."""
    if not (isinstance(part, ast.Constant) and isinstance(part.value, str)) or options.get("na", "False") != "False":
        return None
    text = part.value
    is_pattern = options.get("regex") != "False" and re.search(r"[\\^$.|?*+()\[\]{}]", text)
    if options.get("case") == "False":
        # What follows a backslash has another meaning in lower case.
        subject, text = _filled("{0}.lower()", subject), re.sub(r"(?<!\\)\w", lambda each: each[0].lower(), text)
    return _filled(_FORMS["matches" if is_pattern else "contains", 2], subject, ast.Constant(text))


class _TextLengths(ast.NodeTransformer):
    """Only an array has a `length` in a rule, so a text is measured with a pattern."""

    def visit_Compare(self, node: ast.Compare) -> ast.expr:
        match node:
            case ast.Compare(ast.Call() as call, [operator], [ast.Constant(int() as count)]):
                name, values = _name_and_values(call)
                bounds = {ast.Gt: f"{count + 1},", ast.LtE: f"{count + 1},", ast.GtE: f"{count},", ast.Lt: f"{count},"}
                if name == "len" and len(values) == 1:
                    pattern = ast.Constant("^[^]{" + bounds.get(type(operator), str(count)) + "}$")
                    negation = "not " * isinstance(operator, ast.Lt | ast.LtE | ast.NotEq)
                    return _filled(negation + _FORMS["matches", 2], values[0], pattern)
        return node


class _DoubleQuotes(ast.NodeTransformer):
    """Writes text as the manual does, and as stays whole inside YAML's single quotes."""

    def visit_Constant(self, node: ast.Constant) -> ast.expr:
        return ast.Name(json.dumps(node.value, ensure_ascii=False)) if isinstance(node.value, str) else node
