import pytest

ROOT = {"record": {"name": "x", "list": [{}]}}


@pytest.mark.parametrize("name", ["constructor", "__proto__", "toString", "__lookupGetter__"])
@pytest.mark.parametrize(
    "source",
    [
        "{{NAME}}{{record.NAME}}{{record.name.NAME}}{{record.list.NAME.name}}{{@NAME}}{{@root.NAME}}{{lookup.NAME}}",
        "{{#with record.NAME}}found{{/with}}{{#NAME}}found{{/NAME}}{{#each record.list as |it|}}{{it.NAME}}{{/each}}",
        '{{getValue "record.NAME"}}{{getValue "record.name.NAME"}}{{#with (getValue "NAME")}}found{{/with}}',
        '{{#each (pluck record.list "NAME")}}{{#if this}}found{{/if}}{{/each}}',
        '{{#if (hasOwn record "NAME")}}found{{/if}}',
        '{{#filter record.list "Object" "NAME.name"}}found{{/filter}}',
        '{{#with (getLookupCacheData "cache" "key" "NAME")}}found{{/with}}',
        "{{#some record.list NAME}}found{{/some}}",
        '{{split record.name "" "NAME"}}',
    ],
)
def test_nothing_inherited_can_be_read(render, source, name):
    assert render(source.replace("NAME", name), ROOT, lookups={"any": {}}, caches={"cache": {"key": {}}}) == ""


@pytest.mark.parametrize(
    "source",
    [
        '{{constructor "x"}}',
        '{{record.name.concat "x"}}',
        '{{helperMissing "x"}}',
        '{{[<result>] true "x"}}',
        '{{#compare 1 "constructor" 1}}x{{/compare}}',
        '{{random "constructor"}}',
        '{{hash "constructor" "hex" "x"}}',
        '{{dateAdd "2030-01-01" 1 "constructor"}}',
    ],
)
def test_nothing_inherited_can_be_called(render, source):
    assert render.fault(source, ROOT)[0] == "handlebars_template_parse_error"


def test_lookup_reads_no_properties(render):
    assert render.fault('{{lookup record "constructor"}}', ROOT)[0] == "from_the_step"


def test_data_may_use_those_names(render):
    root = {"record": {"constructor": "Ferrari", "__proto__": {"id": 4}}}
    assert (
        render('{{record.constructor}} {{record.__proto__.id}} {{getValue "record.__proto__.id"}}', root)
        == "Ferrari 4 4"
    )
