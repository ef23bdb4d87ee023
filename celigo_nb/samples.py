"""A made-up shop and its ERP to practise on. The same call always gives the same data."""

from celigo_nb.course.samples.files import download, orders_csv
from celigo_nb.course.samples.responders import Erp, erp
from celigo_nb.course.samples.shop import customers, orders, products

__all__ = ["Erp", "customers", "download", "erp", "orders", "orders_csv", "products"]
