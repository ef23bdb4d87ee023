"""The shop's files: an export of its orders, and a download of its integration."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from celigo_nb.atomic import write_atomically
from celigo_nb.course.samples.shop import orders
from celigo_nb.errors import CeligoError
from celigo_nb.flows.downloads.files import zip_files
from celigo_nb.flows.downloads.targets import zipped
from celigo_nb.workspace.workspace import Workspace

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
    rows = pd.DataFrame(
        {"order": order["id"], "customer": order["customerId"], "zip": order["shipTo"]["zip"], **line}
        for order in orders().to_dict("records")
        for line in order["lines"]
    )
    return _write(folder, "orders.csv", rows.to_csv(index=False).encode())


def download(folder: str | Path) -> Path:
    """Saves the shop's integration as `shop.zip` in `folder`, and gives its path. Its flow has one mistake."""
    with Workspace() as workspace, TemporaryDirectory() as scratch:
        workspace.add(_ACCOUNT)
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
