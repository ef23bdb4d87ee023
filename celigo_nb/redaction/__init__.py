"""Keeps secrets out of displays, messages and exports. It knows one by its name, and then by its value."""

from celigo_nb.redaction.names import MASK
from celigo_nb.redaction.redactor import not_secret, redactor

__all__ = ["MASK", "not_secret", "redactor"]
