"""The shop's orders, customers and products."""

import random
from datetime import UTC, datetime, timedelta

import pandas as pd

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
_TRADES = ["Cafe", "Hotel", "Grocer", "Tea Room", "Canteen"]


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


def customers() -> pd.DataFrame:
    """The customers that the orders name, with their payment terms."""
    return pd.DataFrame(
        {
            "id": f"C-{number:03}",
            "name": f"Example {_TRADES[number % len(_TRADES)]} {number}",
            "terms": "Net 30" if number % 3 else "Prepaid",
        }
        for number in range(1, _CUSTOMERS + 1)
    )


def products() -> pd.DataFrame:
    """What the shop sells, and the warehouse shelf of each."""
    return pd.DataFrame(
        {"sku": sku, "price": price, "shelf": f"A{number}"} for number, (sku, price) in enumerate(_PRODUCTS.items(), 1)
    )
