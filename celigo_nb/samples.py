"""A made-up shop and its ERP to practise on. The same call always gives the same data."""

from celigo_nb.course.account import account
from celigo_nb.course.marketplace import billing, feed
from celigo_nb.course.netsuite import netsuite_flow, netsuite_records
from celigo_nb.course.shop import Erp, customers, download, erp, orders, orders_csv, products

__all__ = [
    "Erp",
    "account",
    "billing",
    "customers",
    "download",
    "erp",
    "feed",
    "netsuite_flow",
    "netsuite_records",
    "orders",
    "orders_csv",
    "products",
]
