import json
import pickle

import pandas as pd
import pytest

from celigo_nb import CeligoError, Response, not_secret
from celigo_nb.display.blocks import clipped
from celigo_nb.redactor import redactor
from tests.support.flows import define, into, linear

SECRET = "s3cr3t-value"


@pytest.mark.parametrize(
    "value",
    [
        *({name: SECRET} for name in ("Authorization", "privateKey", "pwd", "Ocp-Apim-Subscription-Key", "pass")),
        {"a": [{"accessToken": {"value": SECRET}}]},
        {"headers": [{"name": "Set-Cookie", "value": SECRET}]},
        {"generate": "client_secret", "hardCodedValue": SECRET},
        {"body": json.dumps({"user": 'a"', "password": f'x"{SECRET}'})},
        {"body": json.dumps(json.dumps({"password": SECRET}))},
        {"body": f"<login><wsse:Password Type='text'>{SECRET}</wsse:Password></login>"},
        {"uri": f"/login?api_key={SECRET}&page=2"},
        {"uri": f"sftp://shop:{SECRET}@example.com/in"},
        {"text": f"sent Authorization: Basic {SECRET}"},
        {"text": f"x-api-key: {SECRET} was refused"},
        {"text": f"{{'token': '{SECRET}'}}"},
        {"text": f'{{"token": "{SECRET}…'},
    ],
)
def test_a_secret_is_known_by_its_name_wherever_it_stands(value):
    assert SECRET not in json.dumps(redactor.value(value))


@pytest.mark.parametrize(
    "text",
    [
        "SyntaxError: Unexpected token: '<' at page=2",
        'Import "erp", at mappings.password: There is no such dataType.',
        "Write it with run.pin(path, allow_secrets=True).",
        "Send a Bearer token with each request, as a pass-through does.",
    ],
)
def test_a_text_that_only_speaks_of_secrets_is_left_alone(text):
    assert redactor.text(text) == text


def test_the_rest_of_a_record_is_left_alone():
    record = {"token": None, "id": 7, "sortKey": "a", "uri": "/a?token=x&page=2"}
    assert redactor.value(record) == record | {"uri": "/a?token=******&page=2"}


@pytest.mark.parametrize(
    "code",
    [
        "c='Server=db;Password=@'; print(c)",
        "d=[{'id':1,'conn':'Timeout=5;Pwd=@;'}]",
        "conn: Server=db;User Id=sa;Password=@;",
        "s.replace(/'/g, ''); send('pwd=@')",
        "const a = `one\npwd=@`",
        "x = 1 /* it's pwd=@ */",
        "get(url, auth=('admin', '@'))",
        'HTTPBasicAuth(user, "@")',
    ],
)
def test_the_strings_and_comments_of_code_are_text(code):
    assert redactor.text(code.replace("@", "Conn-Pw-5522"), code=True) == code.replace("@", "******")


def test_what_a_program_fills_in_is_no_secret():
    code = "`Server=a;Pwd=${pw}`; f'pwd={pw}'; 'pwd=%s' % pw; get(auth=('ann', pw)); author=('a', 'b')"
    assert redactor.text(code, code=True) == code


def test_a_text_teaches_its_secrets_and_not_its_words_or_expressions():
    redactor.learn_text("Use pwd=swordfish here, or `token=record.key`.\npassword: required")
    assert redactor.text("swordfish record.key required") == "****** record.key required"


def test_code_loses_only_its_literals():
    code = "const token = '{}'; if (typeof token === 'string') login({{ password: record.password, token=other }})"
    assert redactor.text(code.format("abc123"), code=True) == code.format("******")


@pytest.mark.parametrize(
    ("secret", "text", "shown"),
    [
        ("abcd", "abcd, but not abcde", "******, but not abcde"),
        (SECRET, f"id{SECRET.upper()}7", "id******7"),
        ('p&ss "word"/1', 'pw=p%26ss%20%22word%22%2F1 and "p&ss \\"word\\"/1"', 'pw=****** and "******"'),
        ("correct horse battery staple", "correct horse battery staple is wrong", "****** is wrong"),
        ("Bearer 0123456789abcdef.ghijklmn", "Refused 0123456789abcdef.ghij.", "Refused ******."),
        (48151623, "PIN 48151623", "PIN ******"),
    ],
)
def test_a_secret_is_then_known_by_its_value(secret, text, shown):
    redactor.learn_json(json.dumps({"id": 1, "login": {"password": secret}}).encode())
    assert redactor.text(text) == shown


def test_a_secret_that_starts_with_another_is_masked_whole():
    redactor.learn({"token": "abcd", "secret": "abcd-rest-of-it"})
    assert redactor.text("refused abcd-rest-of-it") == "refused ******"


def test_ordinary_values_near_a_secret_are_not_masked_elsewhere():
    record = {"authorization": "pending", "token_count": 1234, "tokenType": "Bearer", "token": "{{settings.a}}"}
    record |= {"tokenExpiry": "2026-03-01T09:00:00Z", "tokenUrl": "https://example.com/oauth2", "secret": 2026}
    redactor.learn(record)
    others = list(record.values())
    assert redactor.value(others) == others


def test_a_secret_is_masked_before_it_is_cut():
    redactor.learn({"token": SECRET})
    assert clipped(f"refused {SECRET} twice", 15) == "refused ******…"


def test_the_api_token_is_never_shown(monkeypatch):
    monkeypatch.setenv("CELIGO_API_TOKEN", SECRET)
    error = CeligoError(f"There is no flow {SECRET}.")
    assert SECRET not in str(error) + repr(error)


def test_a_field_is_named_once_as_no_secret_for_displays_and_pin(ws, tmp_path):
    flow = linear(None, into("dst", mappings={"next": "$.nextPageToken", "token_count": "$.token_count"}))
    run = define(ws, flow).run("f", [{"id": 1, "nextPageToken": "page-0002", "token_count": 731}])
    assert "page-0002" not in repr(run) and "731" not in repr(run)
    with pytest.raises(CeligoError, match="not_secret"):
        run.pin(tmp_path / "case.json")
    not_secret("nextPageToken", "TOKEN_COUNT")
    assert "page-0002" in repr(run) and "731" in repr(run)
    assert "sha256" not in run.pin(tmp_path / "case.json").read_text()


def test_a_value_stays_masked_while_any_of_its_names_is_a_secrets():
    redactor.learn({"nextPageToken": SECRET, "password": SECRET})
    not_secret("nextPageToken")
    assert redactor.value({"nextPageToken": SECRET}) == {"nextPageToken": "******"}


def test_tables_display_masked_and_hold_exact_values(ws):
    records = [{"id": n, "password": f"{SECRET}-{n}"} for n in range(200)]
    refuse = {"dst": lambda record: Response(401, errors=[f"Wrong: {record['password']}"])}
    run = define(ws, linear()).run("f", records, refuse, key="password")
    errors = run.errors
    derived = [errors.iloc[90:95], errors.T, errors.message, errors.message.value_counts(), errors.iloc[7]]
    derived += [errors.set_index(["step", "trace_key"]), errors.groupby("trace_key").size(), errors.message.to_frame()]
    with pd.option_context("display.max_columns", 20):
        for table in (errors, pickle.loads(pickle.dumps(errors)), *derived):
            assert SECRET not in repr(table) and "******" in repr(table)
    assert SECRET not in errors._repr_html_() and "200 rows" in errors._repr_html_()
    assert list(errors.retry_data) == records and errors.message[0] == f"Wrong: {SECRET}-0"
    assert type(run.sent().df) is type(run.compare(run).df) is pd.DataFrame


def test_a_table_with_no_secret_displays_as_pandas_would(ws):
    run = define(ws, linear({"filter": "id > 100"})).run("f", [{"id": n, "price": n / 8} for n in range(150)])
    for table in (run.ignored, run.errors, run.stages, run.stage("src", "read").table("output")):
        assert (repr(table), table._repr_html_()) == (repr(pd.DataFrame(table)), pd.DataFrame(table)._repr_html_())
    assert repr(run.ignored.reason) == repr(pd.Series(run.ignored.reason))


def test_a_table_is_masked_in_every_form_that_is_made_to_be_shown(ws):
    records = [{"id": n, "password": f"{SECRET}-{n}"} for n in range(200)]
    errors = define(ws, linear()).run("f", records, {"dst": lambda r: Response(401, errors=[r["password"]])}).errors
    for shown in (errors.to_string(), errors.to_html(), errors.style.to_html(), errors["message"].to_string()):
        assert SECRET not in shown and shown.count("******") >= 200
    assert f"{SECRET}-100" in errors.to_csv()


def test_a_basic_login_is_known_by_its_form():
    assert redactor.value({"auth": "Basic dXNlcjpwYXNzd29yZA==", "plan": "Basic Subscription"}) == {
        "auth": "Basic ******",
        "plan": "Basic Subscription",
    }
