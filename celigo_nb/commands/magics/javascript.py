"""Reads JavaScript that stops at the cursor, which no parser would accept."""

import re
from typing import NamedTuple

from pygments.lexers.javascript import JavascriptLexer
from pygments.token import Comment, String, is_token_subtype

NAME = r"(?:[^\W\d]|\$)[\w$]*"

_HEADER = re.compile(
    rf"""(?:(?<![\w$])(?P<variable>{NAME})\s*=\s*)?(?:async\s+)?
    (?: \bfunction\b\s*(?P<name>{NAME})?\s*\((?P<parameters>[^()]*)\)
      | (?:\((?P<arrow_parameters>[^()]*)\)|(?<![\w$])(?P<arrow_parameter>{NAME}))\s*=>
    )\s*""",
    re.VERBOSE,
)
_END_OF_EXPRESSION = re.compile(r"[,;]|\n\s*(?:const|let|var|function|export)\b")
_NESTING = {"(": 1, "[": 1, "{": 1, ")": -1, "]": -1, "}": -1}


class Function(NamedTuple):
    name: str
    parameters: list[str]
    top_level: bool


def bare_code(source: str) -> str:
    """The source with its comments, strings and patterns blanked."""
    tokens = JavascriptLexer().get_tokens_unprocessed(source)
    return "".join(
        " " * len(text) if is_token_subtype(kind, Comment) or is_token_subtype(kind, String) else text
        for _, kind, text in tokens
    )


def declarer_of(parameter: str, code: str) -> Function | None:
    """The innermost function that has this parameter, among those still open where the bare code ends."""
    for header in reversed(list(_HEADER.finditer(code))):
        listed = header["parameters"] or header["arrow_parameters"] or header["arrow_parameter"] or ""
        parameters = [each.partition("=")[0].strip() for each in listed.split(",")]
        if parameter in parameters and _is_open(code[header.end() :]):
            depth = sum(_NESTING.get(character, 0) for character in code[: header.start()])
            return Function(header["variable"] or header["name"] or "", parameters, depth <= 0)
    return None


def _is_open(body: str) -> bool:
    is_block, depth = body.startswith("{"), 0
    for position, character in enumerate(body):
        depth += _NESTING.get(character, 0)
        if depth < 0 or (depth == 0 and (is_block or _END_OF_EXPRESSION.match(body, position))):
            return False
    return True
