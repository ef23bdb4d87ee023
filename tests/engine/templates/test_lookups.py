LOOKUPS = {"states": {"Ohio": "OH"}, "customer": {"": {"id": 31}}, "broken": None}


def test_only_a_lookup_that_is_read_is_asked(render):
    source = "{{lookup.customer.id}}{{#if gone}}{{lookup.broken}}{{/if}} {{jsonSerialize this}}"
    assert render(source, lookups=LOOKUPS) == '31 {"lookup":{}}'
    assert render.asked == ["lookup customer"]


def test_a_lookup_by_key(render):
    source = '{{#each names}}[{{lookup "states" this}}{{@root.lookup.customer.id}}]{{/each}}'
    assert render(source, {"names": ["Ohio", "Utah"]}, lookups=LOOKUPS) == "[OH31][31]"


def test_a_field_named_lookup_stays_readable(render):
    assert render("{{lookup.note}} {{lookup.customer.id}}", {"lookup": {"note": "n"}}, lookups=LOOKUPS) == "n 31"


def test_the_steps_errors_pass_unchanged(render):
    for source in ("{{lookup.broken}}", '{{uppercase (lookup "broken" 1)}}', "{{#if lookup.broken}}{{/if}}"):
        assert render.fault(source, place="sql", lookups=LOOKUPS) == ("from_the_step", "broken")


def test_a_cache_takes_a_path_and_a_default(render):
    caches = {"items": {"A": {"price": {"net": 4}}, "B": "plain"}}
    calls = ['"B"', '"A" "price.net"', '"A" "$.price.net"', '"Z"', '"Z" "price" "none"']
    source = "|".join('{{getLookupCacheData "items" ' + call + "}}" for call in calls)
    assert render(source, caches=caches) == "plain|4|4||none"
