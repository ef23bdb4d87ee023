"""Why a flow cannot be planned. A run stops at the first of these, and lint lists them all."""

from celigo_nb.errors import DocumentError, Place


def no_source(flow: Place) -> DocumentError:
    return DocumentError("The flow is unfinished: it needs a source under pageGenerators.", flow)


def no_steps(flow: Place) -> DocumentError:
    return DocumentError("The flow is unfinished: it needs pageProcessors or routers.", flow)


def unfinished_source(entry: Place) -> DocumentError:
    return DocumentError("This source is unfinished: it names no export.", entry)


def unfinished_step(entry: Place) -> DocumentError:
    return DocumentError("This step is unfinished: it names no import or lookup.", entry)


def repeated_source(entry: Place) -> DocumentError:
    return DocumentError("This export is already included as a pageGenerator.", entry, "invalid_flow")


def wrong_type(kind: object, entry: Place) -> DocumentError:
    return DocumentError(f'A step\'s type is "import" or "export", not "{kind}".', entry.at("type"))


def abstract_next(reference: Place) -> DocumentError:
    return DocumentError("An abstract flow cannot be run next.", reference)
