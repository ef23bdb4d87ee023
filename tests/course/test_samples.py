import pandas as pd
import pytest

from celigo_nb import CeligoError, samples


def test_the_orders_name_only_known_customers_and_products():
    orders = samples.orders()
    prices = dict(samples.products()[["sku", "price"]].to_numpy())
    assert set(orders["customerId"]) <= set(samples.customers()["id"])
    assert all(prices[line["sku"]] == line["price"] for lines in orders["lines"] for line in lines)


@pytest.mark.parametrize(("refuse_duplicates", "held"), [(False, ["SO-0001", "SO-0002"]), (True, ["SO-0001"])])
def test_the_erp_holds_an_order_twice_unless_it_refuses_duplicates(refuse_duplicates, held):
    erp = samples.Erp(refuse_duplicates=refuse_duplicates)
    erp({"externalId": 1001})
    erp({"externalId": "1001"})
    assert list(erp.sales_orders["id"]) == held


def test_the_erp_holds_nothing_that_it_turned_away():
    erp = samples.Erp()
    assert erp({"externalId": 1, "customer": "C-008"}).status == 422
    assert erp({"externalId": 2, "customer": "C-024"})["status"] == "Rejected"
    assert erp.sales_orders.empty


def test_the_csv_has_a_row_for_each_line(tmp_path):
    rows = pd.read_csv(samples.orders_csv(tmp_path))
    assert list(rows.groupby("order").size()) == [len(lines) for lines in samples.orders()["lines"]]


def test_the_download_has_one_mistake(ws, tmp_path):
    ws.add_from(samples.download(tmp_path))
    assert list(ws.lint().df["code"]) == ["catch-all-not-last"]


def test_no_save_replaces_the_download(ws, tmp_path):
    path = samples.download(tmp_path)
    before = path.read_bytes()
    ws.add_from(path)
    for overwrite in (False, True):
        with pytest.raises(CeligoError, match="another name"):
            ws.save(path, overwrite=overwrite)
    assert path.read_bytes() == before


@pytest.mark.parametrize("write", [samples.orders_csv, samples.download])
def test_a_sample_file_can_be_asked_for_again(write, tmp_path):
    assert write(tmp_path) == write(tmp_path)


@pytest.mark.parametrize(("write", "name"), [(samples.orders_csv, "orders.csv"), (samples.download, "shop.zip")])
def test_a_sample_file_needs_a_folder_and_overwrites_nothing(write, name, tmp_path):
    (tmp_path / name).write_text("mine")
    with pytest.raises(CeligoError, match="exists already"):
        write(tmp_path)
    with pytest.raises(CeligoError, match="no folder"):
        write(tmp_path / "missing")
    assert (tmp_path / name).read_text() == "mine"
