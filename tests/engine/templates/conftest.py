"""Renders templates with the bundle alone, under a small step: static lookups and caches from dictionaries."""

import json
from importlib.resources import files

import pytest
from py_mini_racer import MiniRacer

STEP = """
(bundles => {
  const loaded = {}
  const library = name => (loaded[name] ??= (0, eval)(bundles[name]).default)
  return given => {
    const { source, place, root, lookups, caches, timezone } = JSON.parse(given)
    const asked = []
    const calls = {
      timezone,
      varies() {},
      library: name => (asked.push(name), library(name)),
      lookupNames: Object.keys(lookups),
      lookup(name, key) {
        asked.push(`lookup ${name}`)
        if (!lookups[name]) throw { code: 'from_the_step', message: name }
        return lookups[name][key ?? '']
      },
      cached: (alias, key) => caches[alias][key],
      fault: (code, message) => ({ code, message }),
    }
    const template = library('templates')(source, place)
    const before = JSON.stringify(root)
    let outcome
    try {
      outcome = { text: template(root, calls) }
    } catch (fault) {
      outcome = { fault }
    }
    return JSON.stringify({ ...outcome, asked, changedRoot: JSON.stringify(root) !== before })
  }
})
"""


class Renderer:
    def __init__(self, racer):
        folder = files("celigo_nb.engine") / "bundles"
        names = ("templates", "moment", "bytes", "hashes", "entities")
        bundles = {name: (folder / f"{name}.js").read_text(encoding="utf-8") for name in names}
        self._render = racer.eval(f"{STEP}({json.dumps(bundles)})")
        self.asked = []
        """The libraries and lookups that the last rendering asked for."""

    def _outcome(self, source, root=None, place="text", **step):
        step = {"lookups": {}, "caches": {}, "timezone": None} | step
        outcome = json.loads(self._render(json.dumps({"source": source, "place": place, "root": root or {}, **step})))
        assert not outcome["changedRoot"]
        self.asked = outcome["asked"]
        return outcome

    def __call__(self, *arguments, **step):
        outcome = self._outcome(*arguments, **step)
        assert "fault" not in outcome, outcome["fault"]
        return outcome["text"]

    def fault(self, *arguments, **step):
        """The code and the message."""
        fault = self._outcome(*arguments, **step)["fault"]
        return fault["code"], fault["message"]


@pytest.fixture(scope="module")
def render():
    with MiniRacer() as racer:
        yield Renderer(racer)
