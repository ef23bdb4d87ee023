"""The shop's files: an export of its orders, and a download of its integration."""

from pathlib import Path

import pandas as pd

from celigo_nb.errors import CeligoError
from celigo_nb.samples.shop import orders
from celigo_nb.workspace import Workspace

_INTEGRATION, _SHOP, _WAREHOUSE, _ERP = (f"{number:024x}" for number in range(1, 5))
_ACCOUNT = {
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


def orders_csv(folder: str | Path) -> Path:
    """Writes the orders to `orders.csv` in `folder`, with a row for each line, and gives its path."""
    path = _free_path(folder, "orders.csv")
    pd.DataFrame(
        {"order": order["id"], "customer": order["customerId"], "zip": order["shipTo"]["zip"], **line}
        for order in orders().to_dict("records")
        for line in order["lines"]
    ).to_csv(path, index=False)
    return path


def download(folder: str | Path) -> Path:
    """Saves the shop's integration as `shop.zip` in `folder`, and gives its path. Its flow has one mistake."""
    path = _free_path(folder, "shop.zip")
    with Workspace() as workspace:
        workspace.add(_ACCOUNT)
        workspace.define_script("payments", _SCRIPT)
        workspace.define_flow("Order sync", _FLOW)
        workspace.save(path)
    return path


def _free_path(folder: str | Path, name: str) -> Path:
    if not Path(folder).is_dir():
        raise CeligoError(f"There is no folder {folder} to write {name} in.")
    if (path := Path(folder, name)).exists():
        raise CeligoError(f"{path} exists already. Remove it, or give another folder.")
    return path
