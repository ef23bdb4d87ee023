"""The made-up shop behind `celigo_nb.samples`: its data, its ERP and its integration."""

import os
import random
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from celigo_nb.atomic import write_atomically
from celigo_nb.data.responders import Response
from celigo_nb.errors import CeligoError
from celigo_nb.flows.downloads.files import zip_files
from celigo_nb.flows.downloads.targets import zipped
from celigo_nb.workspace.workspace import Workspace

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
_CLOSED_ACCOUNTS = {"C-008", "C-010"}
_ON_CREDIT_HOLD = {"C-024"}

_INTEGRATION, _SHOP, _WAREHOUSE, _ERP = (f"{number:024x}" for number in range(1, 5))
_DOCUMENTS = {
    "integrations": [{"_id": _INTEGRATION, "name": "Shop"}],
    "connections": [
        {"_id": _SHOP, "name": "Web shop", "type": "http"},
        {"_id": _WAREHOUSE, "name": "Warehouse", "type": "http"},
        {"_id": _ERP, "name": "ERP", "type": "http"},
    ],
}
_SCRIPT = """function skipUnpaid(options) {
  return options.data.map(order => (order.status === 'paid' ? { data: order } : {}))
}
"""
_FLOW = f"""
_integrationId: "{_INTEGRATION}"
disabled: false
schedule: "? 5 6 ? * *"
timezone: America/New_York
pageGenerators:
  - export: {{name: Web shop, _connectionId: "{_SHOP}", filter: status != "test"}}
routers:
  - id: channel
    routeRecordsTo: first_matching_branch
    routeRecordsUsing: input_filters
    branches:
      - name: Everything else
        pageProcessors:
          - import: {{name: Warehouse, _connectionId: "{_WAREHOUSE}", hooks: {{preMap: payments.skipUnpaid}}}}
      - name: Wholesale
        inputFilter: channel == "wholesale"
        pageProcessors:
          - import: {{name: ERP, _connectionId: "{_ERP}", mappings: {{externalId: $.id, customer: $.customerId}}}}
"""


def orders(count: int = 120) -> pd.DataFrame:
    """`count` orders with flaws such as prices as text, test orders and missing emails, as in `samples.orders(40)`."""
    pick = random.Random(7)
    placed = datetime(2026, 3, 2, 8, tzinfo=UTC)
    rows = []
    for number in range(1001, 1001 + count):
        placed += timedelta(minutes=pick.randint(3, 90))
        channel = pick.choices(["web", "wholesale", "marketplace"], [58, 36, 6])[0]
        customer = pick.randint(1, _CUSTOMERS)
        city, zip_code, country = _PLACES[customer % len(_PLACES)]
        maximum = 24 if channel == "wholesale" else 3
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
                "lines": [{"sku": sku, "quantity": pick.randint(1, maximum), "price": _PRODUCTS[sku]} for sku in skus],
            }
        )
    return pd.DataFrame(rows)


def customers() -> pd.DataFrame:
    """The customers that the orders name, with their payment terms, as in `samples.customers()`."""
    return pd.DataFrame(
        {
            "id": f"C-{number:03}",
            "name": f"Example {_TRADES[number % len(_TRADES)]} {number}",
            "terms": "Net 30" if number % 3 else "Prepaid",
        }
        for number in range(1, _CUSTOMERS + 1)
    )


def products() -> pd.DataFrame:
    """What the shop sells, and the warehouse shelf of each, as in `samples.products()`."""
    return pd.DataFrame(
        {"sku": sku, "price": price, "shelf": f"A{number}"} for number, (sku, price) in enumerate(_PRODUCTS.items(), 1)
    )


def erp(order: dict[str, Any]) -> dict[str, Any] | Response:
    """A responder that answers with a sales order, unless the customer's account is closed.

    Args:
        order: the record sent, with `externalId` and optionally `customer`.

    Example:
        samples.erp({"externalId": 1001, "customer": "C-001"})
    """
    if order.get("customer") in _CLOSED_ACCOUNTS:
        return Response(422, errors=[{"code": "ACCOUNT_CLOSED", "message": "The customer's account is closed."}])
    return {"id": f"SO-{order['externalId']}", "status": "Pending Fulfillment"}


class Erp:
    """A responder that remembers. Each order that it accepts is a new sales order, even one that it has already.

    It refuses closed accounts as `erp` does, and rejects a customer on credit hold under the status 200.

    Args:
        refuse_duplicates: answer a known `externalId` with the error `DUPLICATE`.

    Example:
        samples.Erp(refuse_duplicates=True)({"externalId": 1001})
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
        """What it has accepted, oldest first, each with the `id` that it gave, as in `samples.Erp().sales_orders`."""
        return pd.DataFrame(self._accepted)


def orders_csv(folder: str | Path) -> Path:
    """Writes orders.csv in `folder`, a row for each order line, and gives its path, as in `samples.orders_csv(".")`."""
    rows = pd.DataFrame(
        {"order": order["id"], "customer": order["customerId"], "zip": order["shipTo"]["zip"], **line}
        for order in orders().to_dict("records")
        for line in order["lines"]
    )
    return _write(folder, "orders.csv", rows.to_csv(index=False).encode())


def download(folder: str | Path) -> Path:
    """Writes shop.zip, a download with one mistake, in `folder` and gives its path, as in `samples.download(".")`."""
    with Workspace() as workspace, TemporaryDirectory() as scratch:
        workspace.add(_DOCUMENTS)
        workspace.define_script("payments", _SCRIPT)
        workspace.define_flow("Order sync", _FLOW)
        with zip_files(workspace.save(Path(scratch, "shop.zip")).path) as files:
            # Packed again without the marks of a save, so that it is as safe from one as a real download.
            packed = zipped({name: files.read(name) for name in files.names})
    return _write(folder, "shop.zip", packed)


def _write(folder: str | Path, name: str, content: bytes) -> Path:
    if not Path(folder).is_dir():
        raise CeligoError(f"There is no folder {folder} to write {name} in.")
    path = Path(folder, name)
    try:
        if not os.path.lexists(path):
            write_atomically(path, content)
        elif not path.is_file() or path.read_bytes() != content:
            raise CeligoError(f"{path} exists already. Remove it, or give another folder.")
    except OSError as error:
        raise CeligoError(f"{path} cannot be written: {error.strerror}.") from None
    return path
