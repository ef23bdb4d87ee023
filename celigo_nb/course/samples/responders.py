"""The shop's ERP, with and without a memory."""

from typing import Any

import pandas as pd

from celigo_nb.data.responders import Response

_CLOSED_ACCOUNTS = {"C-008", "C-010"}
_ON_CREDIT_HOLD = {"C-024"}


def erp(order: dict[str, Any]) -> dict[str, Any] | Response:
    """A responder: makes a sales order from `externalId`, unless the `customer`'s account is closed."""
    if order.get("customer") in _CLOSED_ACCOUNTS:
        return Response(422, errors=[{"code": "ACCOUNT_CLOSED", "message": "The customer's account is closed."}])
    return {"id": f"SO-{order['externalId']}", "status": "Pending Fulfillment"}


class Erp:
    """A responder that remembers. Each order that it accepts is a new sales order, even one that it has already.

    It refuses closed accounts as `erp` does, and rejects a customer on credit hold under the status 200.
    With `refuse_duplicates`, a known `externalId` gets the error `DUPLICATE`.
    """

    def __init__(self, *, refuse_duplicates: bool = False) -> None:
        self._refuse_duplicates = refuse_duplicates
        self._accepted: list[dict[str, Any]] = []
        self._known: set[str] = set()

    def __call__(self, order: dict[str, Any]) -> dict[str, Any] | Response:
        answer = erp(order)
        if isinstance(answer, Response):
            return answer
        if order.get("customer") in _ON_CREDIT_HOLD:
            return {"status": "Rejected", "reason": "The customer is on credit hold."}
        external_id = str(order["externalId"])
        if self._refuse_duplicates and external_id in self._known:
            return Response(409, errors=[{"code": "DUPLICATE", "message": "This order exists already."}])
        number = f"SO-{len(self._accepted) + 1:04}"
        self._known.add(external_id)
        self._accepted.append(order | {"id": number})
        return answer | {"id": number}

    @property
    def sales_orders(self) -> pd.DataFrame:
        """What it has accepted, oldest first, each with the `id` that it gave."""
        return pd.DataFrame(self._accepted)
