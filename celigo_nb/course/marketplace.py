"""A messy feed to explore, and a destination that does not say why it refuses."""

import random
from typing import Any

from celigo_nb.course.shop import orders
from celigo_nb.data.responders import Response


def feed(count: int = 400) -> list[dict[str, Any]]:
    """`count` orders of a marketplace, with mixed spellings, types and shapes, as in `samples.feed()`."""
    pick = random.Random(11)
    records = []
    for order in orders(count).to_dict("records"):
        lines = [line | {"price": float(line["price"])} for line in order["lines"]]
        total = round(sum(line["quantity"] * line["price"] for line in lines), 2)
        record = {
            "id": order["id"],
            "status": pick.choices(["paid", "Paid", "paid ", "pending"], [70, 12, 6, 12])[0],
            "payment": pick.choice(["card", "card", "bank"]),
            "total": f"{total:.2f}" if pick.random() < 0.1 else total,
            "shipTo": order["shipTo"],
            # As XML is converted: an element that occurs once is no array.
            "lines": lines if lines[1:] else lines[0],
        }
        records.append(record | ({"email": order["email"]} if isinstance(order["email"], str) else {}))
    return records


def billing(order: dict[str, Any]) -> dict[str, Any] | Response:
    """A responder that refuses an `order` of the feed without saying why, as in `samples.billing({"id": 1})`."""
    from_french_bank = order.get("payment") == "bank" and order.get("shipTo", {}).get("country") == "FR"
    if from_french_bank or not order.get("email"):
        return Response(422, errors=[{"code": "REJECTED", "message": "The invoice could not be created."}])
    return {"id": f"INV-{order['id']}"}
