import re

import pytest

ROOT = {
    "none": None,
    "list": [10, 9, "2", 10],
    "empty": [],
    "object": {"a": None, "B C": [{"d": 1}]},
    "lines": [{"sku": "A", "tax": {"rate": 5}}, {"sku": "B"}, {"sku": "C", "tax": {"rate": 5}}],
    "quote": 'a "b"\\\n',
}

VALUES = {
    # Cases
    'uppercase "straße 5"': "STRASSE 5",
    'lowercase "ÉTÉ"': "été",
    "uppercase none": "",
    'capitalize "van der BERG"': "Van der BERG",
    'capitalizeAll "van (der) o\'neil mcKay"': "Van (Der) O'neil McKay",
    'sentence "DR. who? the API!go"': "Dr. Who? The api!Go",
    'camelcase " SHIP&TO--line_2 "': "shipToLine2",
    'camelcase "shipTo"': "shipto",
    'pascalcase "größe 3 in cm"': "Größe3InCm",
    'snakecase "parseXMLBody2"': "parse_xml_body2",
    'dashcase "--Ship  To--"': "ship-to",
    'dotcase "shipTo/line 1"': "ship.to.line.1",
    "pathcase list": "10/9/2/10",
    # Strings
    "trim none": "",
    'trim " a b "': "a b",
    'trimLeft " a "': "a ",
    'trimRight " a "': " a",
    'chop "*_é-1_!"': "é-1",
    'chop "--"': "",
    'sanitize "<p>1 < 2 &amp; 3 > 2<br/></p>"': "1 < 2 &amp; 3 > 2",
    'reverse "ab😀"': "😀ba",
    "reverse 120": "021",
    "reverse list": "",
    'padLeft 7 4.9 "ab"': "aba7",
    'padRight "x" "3"': "x  ",
    'padLeft "x" "wide" "0"': "x",
    'padLeft "x" -3': "x",
    'substring "invoice" "2" 5': "voi",
    'substring "invoice" 2': "voice",
    'split "a::b" "::" "1"': "b",
    'split "a-b" "-"': "a",
    'split "a-b" "-" 2': "",
    'truncateWords "one two three" 1 " etc"': "one etc",
    'truncateWords "one  two" 2': "one  two",
    'truncateWords "one" 0': "…",
    'truncateWords "one" -1': "",
    'truncateWords "one" "few"': "",
    'replace "a.b.A" "." "$&"': "a$&b$&A",
    'replace "ab" "" "-"': "ab",
    'replacefirst "a.b.c" "." "/"': "a/b.c",
    'removefirst "0042" 0': "042",
    'occurrences "aaaA" "aa"': "1",
    'join "-" "x" list none': "x-10-9-2-10-",
    # Math
    'add "1" 2 "0.5"': "3.5",
    "add 0.1 0.2": "0.30000000000000004",
    "add 1 gone": "NaN",
    "sum list 1 gone": "32",
    'avg 1 "2"': "1.5",
    "avg list": "10,9,2,10",
    'subtract "1" 3': "-2",
    'multiply "abc" 2': "NaN",
    "divide 1 0": "Infinity",
    "modulo -7 3": "-1",
    'abs "-0.5"': "0.5",
    "ceil 1.01": "2",
    'floor "1.99"': "1",
    "round -2.5": "-2",
    'toFixed "1.005" "2"': "1.00",
    "toExponential 1500": "1.5e+3",
    "toPrecision 0.012345 3": "0.0123",
    # Formats
    'addCommas "-1234567.12345"': "-1,234,567.12345",
    "addCommas 0.00012345": "0.00012345",
    'addCommas "12 kg"': "",
    "addCommas none": "",
    "bytes 999": "999 B",
    "bytes 0": "0 B",
    'bytes "2500000"': "2.5 MB",
    "bytes 1234567890 3": "1.235 GB",
    'bytes "four"': "4 B",
    "ordinalize 102": "102nd",
    "ordinalize 112": "112th",
    "ordinalize 7": "7th",
    "ordinalize 1.5": "1.5",
    # Regular expressions
    'regexMatch "a=1&b=22" "=(\\d+)" 1': "=22",
    'regexMatch "aB" "b" 0 "gi"': "B",
    'regexMatch "a1" "\\d" "g"': "1",
    'regexMatch "a" "\\d"': "",
    'regexReplace "a-b-c" "" "-"': "ab-c",
    'regexReplace "a-b-c" "<$1>" "-(.)" "g"': "a<b><c>",
    'regexSearch "xY" "y" "i"': "1",
    'regexSearch "xY" "y"': "-1",
    # Encodings
    'base64Encode "€"': "4oKs",
    'base64Encode "ff00" "hex"': "/wA=",
    'base64Decode "4oKs"': "€",
    'base64Decode "6Q==" "latin1"': "é",
    'base64Decode "aABpAA" "utf16le"': "hi",
    'encodeURI "a,b:@$ é"': "a%2Cb%3A%40%24%20%C3%A9",
    'decodeURI "a%2Fb+c"': "a/b+c",
    'decodeURI "100%"': "100%",
    "htmlEncode \"<a b='c'>&\"": "&lt;a b=&#39;c&#39;&gt;&amp;",
    'htmlDecode "&eacute;&#39;&#x41;&amp;lt;&copy=1"': "é'A&lt;&copy=1",
    "jsonEncode quote": 'a \\"b\\"\\\\\\n',
    "jsonEncode object": "[object Object]",
    'jsonParse "[1, {}]"': "[1,{}]",
    'typeOf (jsonParse "[1]")': "array",
    "jsonSerialize none": "null",
    "jsonStringify object": '{"a":null,"B C":[{"d":1}]}',
    'stripProtocol "SFTP://a.example/?to=http://b.example"': "//a.example/?to=http://b.example",
    'stripQuerystring "/a?b?c"': "/a",
    # Arrays
    "after list 3": "10",
    "before list 3": "10",
    "before list 0": "10,9,2,10",
    "before list 9": "",
    'after "text" 1': "",
    "jsonSerialize (arrayify none)": "[]",
    "jsonSerialize (arrayify 0)": "[0]",
    "unique list": "10,9,2",
    'jsonSerialize (pluck lines "tax.rate")': "[5,null,5]",
    "sort list": "10,10,2,9",
    'sort list number="true"': "2,9,10,10",
    'sort list reverse=true number="false"': "9,2,10,10",
    'getValue "object.[B C][0].d"': "1",
    'getValue (join "." "lines" 1 "sku") "other"': "B",
    'getValue "object.a" 0': "0",
    'getValue gone "other"': "other",
    # Types
    'eq 0 ""': "true",
    "eq none 0": "false",
    "isTruthy empty": "true",
    'isFalsey "0"': "false",
    "typeOf none": "object",
    "typeOf gone": "undefined",
    "hasNoItems empty": "true",
    "hasNoItems object": "false",
    'hasOwn object "a"': "true",
    'hasOwn list "length"': "false",
    'hasOwn gone "a"': "false",
}

BRANCHES = {
    'compare "9" ">" "10"': "Y",
    'compare "9" ">=" 10': "N",
    'compare 1 "<" 1': "N",
    'compare 1 "<=" 1': "Y",
    'compare none "==" gone': "Y",
    'compare none "===" gone': "N",
    'compare 1 "!=" "1"': "N",
    'compare 1 "!==" "1"': "Y",
    'and "0" empty': "Y",
    'and "a" 0': "N",
    "or none 1": "Y",
    'neither none ""': "Y",
    "neither none 1": "N",
    "not empty": "N",
    "if empty": "N",
    'ifEven "-4"': "Y",
    "ifEven none": "N",
    "contains 12345 34": "Y",
    "contains list 9": "Y",
    "contains list 1": "N",
    'contains gone ""': "N",
    "inArray list 2": "N",
    'inArray list "2"': "Y",
    'inArray "2" "2"': "N",
    'startsWith "ab" "abc"': "Y",
    'startsWith "abc" "ab"': "N",
    'startsWith "a" gone': "",
    "filter list 10": "YY",
    'filter list "10"': "N",
    "filter empty 1": "N",
    "filter object 1": "",
    "some list isString": "Y",
    "some list isNumber": "Y",
    "some list isTruthy": "Y",
    "some list isFalsy": "N",
    "some list isBoolean": "N",
    "some lines isObject": "Y",
    "some lines isArray": "N",
    'some list "isString"': "",
    "some gone isString": "",
    "isEmpty 5": "Y",
    "isEmpty true": "Y",
    'isEmpty ""': "N",
    "isEmpty object": "N",
}


@pytest.mark.parametrize(("call", "expected"), VALUES.items())
def test_value(render, call, expected):
    assert render("{{" + call + "}}", ROOT) == expected


@pytest.mark.parametrize(("call", "expected"), BRANCHES.items())
def test_branch(render, call, expected):
    assert render("{{#" + call + "}}Y{{else}}N{{/" + call.split()[0] + "}}", ROOT) == expected


def test_blocks_keep_or_change_the_context(render):
    assert (
        render('{{#filter lines 5 "tax.rate" as |line|}}{{sku}}{{line.sku}}{{../list.[1]}}{{/filter}}', ROOT)
        == "AA9CC9"
    )
    chain = '{{#compare this "===" 10}}ten{{else compare this "===" 9}}nine{{else}}{{this}}{{/compare}}'
    assert render("{{#each list}}" + chain + "{{/each}}", ROOT) == "tennine2ten"
    assert render('{{#each lines}}{{getValue "sku"}}{{/each}}', ROOT) == "ABC"


@pytest.mark.parametrize(
    ("call", "pattern"), [('"crypto"', "[0-9a-f]{32}"), ('"UUID" 20', "[0-9a-f]{20}"), ('"number" "40"', "[0-9]{40}")]
)
def test_random(render, call, pattern):
    first, second = (render("{{random " + call + "}}") for _ in range(2))
    assert re.fullmatch(pattern, first)
    assert first != second


@pytest.mark.parametrize(
    ("source", "detail"),
    [
        ('{{or gone "x"}}', "handlebars Helper {{or}} only supports block usage"),
        ('{{#compare 1 "=" 1}}{{/compare}}', "doesn't support operator=="),
        ("{{jsonSerialize gone}}", "needs a value"),
        ('{{jsonParse "{"}}', "JSON"),
        ('{{regexMatch "a" "("}}', "Invalid regular expression"),
        ('{{base64Decode "QQ==" "ebcdic"}}', "Unknown encoding"),
        ("{{toFixed 1 101}}", "between 0 and 100"),
        ('{{padLeft "a" 1000000}}', "above 999999"),
        ('{{random "number" 1000000}}', "above 999999"),
    ],
)
def test_misuse_fails_the_record(render, source, detail):
    code, message = render.fault(source)
    assert code == "handlebars_template_parse_error"
    assert detail in message


def test_a_library_is_loaded_only_for_a_helper_that_runs(render):
    render('{{uppercase "a"}}{{#if gone}}{{timestamp}}{{hash "md5" "hex" "a"}}{{/if}}')
    assert render.asked == []
