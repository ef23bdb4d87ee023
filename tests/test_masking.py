import json

import pytest
from flows import define, linear

from celigo_nb.masking import masked, masked_text

SECRET = "s3cr3t-value"


@pytest.mark.parametrize(
    "value",
    [
        {"Authorization": SECRET},
        {"a": [{"accessToken": {"value": SECRET}}]},
        {"headers": [{"name": "Set-Cookie", "value": SECRET}]},
        {"body": json.dumps({"user": 'a"', "password": f'x"{SECRET}'})},
        {"body": json.dumps(json.dumps({"password": SECRET}))},
        {"uri": f"/login?api_key={SECRET}&page=2"},
        {"text": f"sent Authorization: Basic {SECRET}"},
        {"text": f'{{"token": "{SECRET}…'},
    ],
)
def test_credentials_are_masked_wherever_they_stand(value):
    assert SECRET not in json.dumps(masked(value))


def test_other_text_is_left_alone():
    text = "SyntaxError: Unexpected token: '<' at page=2"
    assert masked_text(text) == text
    assert masked({"token": None, "id": 7, "uri": "/a?token=x&page=2"}) == {
        "token": None,
        "id": 7,
        "uri": "/a?token=******&page=2",
    }


def test_no_display_holds_a_secret_and_the_records_still_do(ws):
    script = """function filter({ record }) {
      console.log(record, record.password)
      if (record.id === 2) throw new Error('refused ' + record.password)
      return true }"""
    records = [{"id": n, "password": SECRET} for n in (1, 2)]
    run = define(ws, linear({"filter": "s.filter"}), script).run("f", records)
    hook = ws.run_hook("transform", "const t = o => ({ copy: 1, ...o.record })", records, settings={"token": SECRET})
    for shown in (run, run.sent(), hook):
        assert SECRET not in repr(shown) + shown._repr_html_()
    assert run.sent() == records[:1]


def test_a_secret_that_starts_with_another_is_masked_whole():
    assert masked_text("refused abcd-rest-of-it", ["abcd", "abcd-rest-of-it"]) == "refused ******"
