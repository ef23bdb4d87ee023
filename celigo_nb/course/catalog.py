"""The course's exercises. Their tasks and code are in catalog.yaml."""

from collections.abc import Mapping
from importlib.resources import files
from typing import Any

from ruamel.yaml import YAML

from celigo_nb.course.exercise import Exercise
from celigo_nb.course.shop import orders
from celigo_nb.data.responders import Response
from celigo_nb.display.blocks import Cell, Row, View
from celigo_nb.errors import CeligoError, suggest

# The notebooks work on the orders before these.
_UNSEEN = orders(524).tail(24).to_dict("records")
_OVERRIDE_SPACING = 3


def _erp(order: dict[str, Any]) -> dict[str, Any] | Response:
    """A responder that gives every kind of answer that the exercises ask about."""
    match order["id"] % 8:
        case 1:
            return Response(409, errors=[{"code": "DUPLICATE", "message": "This order exists already."}])
        case 3:
            return Response(422, errors=[{"code": "ACCOUNT_CLOSED", "message": "The customer's account is closed."}])
        case 4:
            return {"status": "Queued"}
        case 5:
            return Response(409, errors=[{"code": "LOCKED", "message": "Someone is editing this customer."}])
        case 6:
            return {"status": "Rejected", "reason": "Over the credit limit."}
    return {"id": f"SO-{order['id'] * 7 % 9973}", "status": "Pending Fulfillment"}


def _exercise(
    name: str, overrides: list[dict[str, Any]] | None = None, answered: bool = False, **fields: Any
) -> Exercise:
    """An exercise on sample orders. Each of the `overrides` changes some fields of one order."""
    changed = {_OVERRIDE_SPACING * number: override for number, override in enumerate(overrides or [], 1)}
    data = [order | changed.get(position, {}) for position, order in enumerate(_UNSEEN)]
    return Exercise(name, data=data, page_size=8, responses=_erp if answered else None, **fields)


COURSE = {
    name: _exercise(name, **fields)
    for name, fields in YAML(typ="safe").load((files(__package__) / "catalog.yaml").read_bytes()).items()
}


def known_exercises(variables: Mapping[str, Any]) -> dict[str, Exercise]:
    """The course's exercises and those that the notebook's variables hold, by name."""
    return COURSE | {each.name: each for each in variables.values() if isinstance(each, Exercise)}


def find_exercise(name: str, variables: Mapping[str, Any]) -> Exercise:
    known = known_exercises(variables)
    if name not in known:
        raise CeligoError(f'There is no exercise "{name}". {suggest(name, known)}')
    return known[name]


def exercise_list(variables: Mapping[str, Any]) -> View:
    view = View()
    rows: list[Row] = [
        [Cell(name, "strong"), each.hook, each.task.split("\n")[0]] for name, each in known_exercises(variables).items()
    ]
    view.table(["Exercise", "Hook", "Task"], rows)
    view.line(Cell("%celigo_exercise NAME writes an exercise's cell.", "quiet"))
    return view
