"""The made-up NetSuite account behind `celigo_nb.samples`, and the flow that sends it the shop's orders."""

import pandas as pd

from celigo_nb.course.shop import customers, orders, products
from celigo_nb.errors import CeligoError, suggest

_MISSING_CUSTOMER = "C-010"
_ORDERS_HELD = 2
_FLOW = """pageGenerators:
  - export: {name: shop}
pageProcessors:
  - import:
      name: orders
      netsuite:
        recordType: salesorder
        operation: addupdate
        internalIdLookup: {externalid: id}
        mapping:
          externalid: id
          entity: {extract: customerId, lookupName: customers}
          item[*].item: {extract: 'lines[*].sku', lookupName: items}
          item[*].quantity: lines[*].quantity
        lookups:
          customers: {recordType: customer, searchField: entityid}
          items: {recordType: item, searchField: itemid}
"""


def netsuite_records(record_type: str) -> pd.DataFrame:
    """What a NetSuite account holds. It lacks one of the shop's customers, and has the first two orders already.

    Args:
        record_type: "customer", "item" or "salesorder".

    Example:
        samples.netsuite_records("item")
    """
    tables = {
        "customer": (201, "entityid", [each for each in customers()["id"] if each != _MISSING_CUSTOMER]),
        "item": (31, "itemid", list(products()["sku"])),
        "salesorder": (7001, "externalid", [str(each) for each in orders(_ORDERS_HELD)["id"]]),
    }
    if record_type not in tables:
        raise CeligoError(f'The sample account has no record type "{record_type}". {suggest(record_type, tables)}')
    first_id, field, values = tables[record_type]
    return pd.DataFrame({"internalid": str(number), field: value} for number, value in enumerate(values, first_id))


def netsuite_flow() -> str:
    """The cell of a flow that adds or updates each order in NetSuite, with a search for its customer and each item.

    Example:
        ws.define_flow("to_netsuite", samples.netsuite_flow())
    """
    return _FLOW
