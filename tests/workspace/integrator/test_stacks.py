"""Hooks in a stack's callback style."""

import pytest

from celigo_nb import DocumentError, ScriptError
from tests.support.flows import define, into, linear, rows


def run_of(ws, body):
    assert ws.define_script("k", f"module.hooks.go = function (o, callback) {{\n{body} }}", stack=True) == ["go"]
    return define(ws, linear(None, into("dst", hooks={"preMap": "k.go"}))).run("f", rows(1))


def test_the_callback_gives_the_result_and_options_have_a_token(ws):
    (options,) = run_of(ws, "callback(null, [{data: o}])").sent()
    assert options["data"] == rows(1) and options["bearerToken"].startswith("made-up-")
    assert options.keys() >= {"_importId", "_flowId", "settings", "configuration"}


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("callback(new Error('no'))", "Error: no"),
        ("callback('plain')", "plain"),
        ("return [{}]", "without calling its callback"),
        ("Promise.resolve().then(() => callback(null, [{}]))", "without calling its callback"),
        ("callback(null, [{}]); callback(null, [{}])", "2 times"),
    ],
)
def test_what_fails_the_page(ws, body, words):
    (error,) = run_of(ws, body).errors.itertuples()
    assert words in error.message and (error.code, error.source) == ("script_error", "pre_map_hook")


def test_hooks_can_be_one_object(ws):
    assert ws.define_script("k", "module.hooks = { a(o, done) {}, 'b': f }\nfunction f() {}", stack=True) == ["a", "b"]


def test_a_stack_with_no_code_says_how_to_give_it_some(ws):
    ws.add({"stacks": [{"name": "k"}]})
    with pytest.raises(ScriptError, match="%%celigo_script k --stack"):
        define(ws, linear(None, into("dst", hooks={"preMap": "k.go"})))


def test_a_stack_cannot_be_a_transform(ws):
    ws.define_script("k", "module.hooks.go = () => {}", stack=True)
    with pytest.raises(DocumentError, match="use a script"):
        define(ws, linear({"transform": "k.go"}))
