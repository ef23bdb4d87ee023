"""A made-up shop to practise on. The same call always gives the same data."""

import random
from datetime import UTC, datetime, timedelta
from typing import Any

import pandas as pd

from celigo_nb.data.response import Response

_PRODUCTS = {
    "TEA-ASSAM": "8.50",
    "TEA-SENCHA": "11.00",
    "POT-IRON": "64.00",
    "POT-GLASS": "29.90",
    "CUP-SET": "24.00",
    "KETTLE": "79.00",
    "FILTER": "4.25",
}
_PLACES = [
    ("Boston", "02108", "US"),
    ("Denver", "80202", "US"),
    ("Lyon", "69002", "FR"),
    ("Köln", "50667", "DE"),
]
_CUSTOMERS = 40
_CLOSED_ACCOUNTS = {"C-008", "C-010"}


def orders(count: int = 120) -> pd.DataFrame:
    """Shop orders, with the flaws of real ones: prices as text, test orders, missing emails, an odd channel."""
    pick = random.Random(7)
    placed = datetime(2026, 3, 2, 8, tzinfo=UTC)
    rows = []
    for number in range(1001, 1001 + count):
        placed += timedelta(minutes=pick.randint(3, 90))
        channel = pick.choices(["web", "wholesale", "marketplace"], [58, 36, 6])[0]
        customer = pick.randint(1, _CUSTOMERS)
        city, zip_code, country = _PLACES[customer % len(_PLACES)]
        most = 24 if channel == "wholesale" else 3
        skus = pick.sample(sorted(_PRODUCTS), pick.randint(1, 3))
        rows.append(
            {
                "id": number,
                "placedAt": placed,
                "status": pick.choices(["paid", "pending", "test"], [84, 10, 6])[0],
                "channel": channel,
                "customerId": f"C-{customer:03}",
                "email": None if pick.random() < 0.05 else f"Buyer{customer}@Example.com",
                "shipTo": {"city": city, "zip": zip_code, "country": country},
                "lines": [{"sku": sku, "quantity": pick.randint(1, most), "price": _PRODUCTS[sku]} for sku in skus],
            }
        )
    return pd.DataFrame(rows)


def erp(order: dict[str, Any]) -> dict[str, Any] | Response:
    """A responder: makes a sales order from `externalId`, unless the `customer`'s account is closed."""
    if order.get("customer") in _CLOSED_ACCOUNTS:
        return Response(422, errors=[{"code": "ACCOUNT_CLOSED", "message": "The customer's account is closed."}])
    return {"id": f"SO-{order['externalId']}", "status": "Pending Fulfillment"}
