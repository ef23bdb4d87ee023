"""What a step's `type` and `adaptorType` say of it."""

import re

from celigo_nb.flows.documents.model import Document
from celigo_nb.nesting import value_at

# Listeners, uploads and the platform's own steps call no application.
_CONNECTIONLESS = ("Webhook", "Simple", "Tool", "AiAgent", "Guardrail")
_FILE_META = re.compile(r"(?:\$\.|\{\{(?:[^}]*[\s(])?\{?)fileMeta[.\[]")


def is_webhook(export: Document) -> bool:
    return export.get("type") == "webhook" or export.get("adaptorType") == "WebhookExport"


def reads_events(export: Document) -> bool:
    return is_webhook(export) or export.get("type") == "distributed"


def is_listener(export: Document) -> bool:
    """Whether a sender starts an export, with an event or with a file."""
    return reads_events(export) or export.get("adaptorType") == "AS2Export"


def needs_connection(step: Document) -> bool:
    adaptor = str(step.get("adaptorType"))
    return step.get("type") not in ("webhook", "simple") and not adaptor.startswith(_CONNECTIONLESS)


def reads_file_meta(step: Document) -> bool:
    return bool(_FILE_META.search(str([step.get("transform"), step.get("traceKeyTemplate")])))


def ignores_file_settings(step: Document) -> bool:
    """Whether a step's `file` settings do nothing: an HTTP import that sends records can still have old ones."""
    return step.get("adaptorType") == "HTTPImport" and value_at(step, "http", "type") != "file"
