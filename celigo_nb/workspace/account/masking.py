"""Hides the values of pulled records where a message quotes them."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from ahocorasick_rs import AhoCorasick

from celigo_nb.display.account import Mask
from celigo_nb.redactor import redactor
from celigo_nb.secret_names import with_masks
from celigo_nb.secret_values import MIN_LENGTH, MIN_UNMISTAKABLE_LENGTH
from celigo_nb.workspace.cases.secrecy import leaves


def masking(private: Iterable[Any], *, code: bool = False) -> Mask:
    """Gives a function that masks each text and number found in these JSON values, in any case."""
    values = {_folded(str(value)) for _, value in leaves(list(private)) if not isinstance(value, bool | None)}
    finder = AhoCorasick([value for value in map(str.strip, values) if len(value) >= MIN_LENGTH])

    @lru_cache(1000)
    def mask(message: str) -> str:
        # Secrets first, because one that is partly masked can no longer be recognised.
        text, spans = redactor.text(message, code=code), []
        for _, start, end in finder.find_matches_as_indexes(_folded(text), overlapping=True):
            in_a_word = text[max(start - 1, 0) : start].isalnum() or text[end : end + 1].isalnum()
            if not in_a_word or end - start >= MIN_UNMISTAKABLE_LENGTH:
                spans.append((start, end))
        return with_masks(text, spans) if spans else text

    return mask


def _folded(text: str) -> str:
    """In lower case and without half characters, with every character in its place."""
    return text.replace("İ", "i").lower().encode(errors="replace").decode()
