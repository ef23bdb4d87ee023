"""What the tests of Python and of Ruby Script Snaps share."""

import pytest

from celigo_nb import CeligoError, ScriptSnap

ORDER = {"id": 1, "lines": [{"sku": "a"}, [2]], "note": None}


def output_without_errors(result):
    assert list(result.errors["message"]) == []
    return list(result.output())


def refusal_in(language, code):
    with pytest.raises(CeligoError) as caught:
        ScriptSnap(code, language=language).run([ORDER])
    return str(caught.value)
