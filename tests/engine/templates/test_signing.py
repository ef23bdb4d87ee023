import base64
import hashlib
import hmac

import pytest

MESSAGE = "Zahlung über 5 €"
CONNECTION = {"http": {"baseURI": "https://api.example/v2/", "encrypted": {"key": "secret"}}}


@pytest.mark.parametrize("algorithm", ["md5", "sha1", "sha224", "sha256", "sha384", "sha512"])
def test_digests_agree_with_python(render, algorithm):
    root = {"algorithm": algorithm, "message": MESSAGE}
    digest = hashlib.new(algorithm, MESSAGE.encode()).digest()
    signature = hmac.digest(b"\x00\xff", MESSAGE.encode(), algorithm)
    assert render('{{hash algorithm "hex" message}}', root) == digest.hex()
    assert render('{{hash algorithm "base64url" message}}', root) == base64.urlsafe_b64encode(digest).decode().strip(
        "="
    )
    assert render('{{hmac algorithm "AP8=" "base64" message "base64"}}', root) == base64.b64encode(signature).decode()


def test_options_describe_the_request(render):
    request = {"method": "POST", "uri": "/orders?z=1&sign=x&a=b%20c", "headers": {"X-Id": "7"}, "body": "k=v+w"}
    root = {"request": request, "connection": CONNECTION}
    expected = {
        "method": "POST",
        "URI": "https://api.example/v2/orders?z=1&sign=x&a=b%20c",
        "baseURI": "https://api.example/v2/",
        "relativeURI": "orders",
        "urlParameters": "z=1&sign=x&a=b%20c",
        "urlParametersMap.a": "b c",
        "orderedQueryParams": "ab cz1",
        "headers.X-Id": "7",
        "bodyParametersMap.k": "v w",
    }
    assert {path: render("{{hmacOptions." + path + "}}", root, "header") for path in expected} == expected
    signed = render('{{hmac "sha1" hashOptions.http.encrypted.key "hex" hashOptions.body}}', root)
    assert signed == hmac.digest(b"secret", b"k=v+w", "sha1").hex()


@pytest.mark.parametrize(
    ("uri", "signature"),
    [
        ("/", "5fa00fa31553b73ebf1942676e86291e8372ff2a2260956d9b8aae1d763fbf31"),
        ("/?Param2=value2&Param1=value1", "b97d918cfa904a5beff61c982a1b6f458b799221646efd99d3219ec94cdf2500"),
    ],
)
def test_aws4_agrees_with_amazons_test_suite(render, uri, signature):
    request = {"method": "GET", "uri": uri, "headers": {"X-Amz-Date": "20150830T123600Z"}}
    root = {"request": request, "connection": {"http": {"baseURI": "https://example.amazonaws.com"}}}
    source = '{{{aws4 "AKIDEXAMPLE" "wJalrXUtnFEMI/K7MDENG+bPxRfiCYEXAMPLEKEY" null "us-east-1" "service"}}}'
    assert render(source, root, "header") == (
        "AWS4-HMAC-SHA256 Credential=AKIDEXAMPLE/20150830/us-east-1/service/aws4_request, "
        f"SignedHeaders=host;x-amz-date, Signature={signature}"
    )


def test_aws4_reads_the_scope_from_the_host_and_signs_a_token(render):
    request = {"method": "GET", "uri": "https://id.execute-api.eu-west-2.amazonaws.com/x"}
    header = render('{{aws4 "key" "secret" "token" "" ""}}', {"request": request})
    assert "/eu-west-2/execute-api/aws4_request, SignedHeaders=host;x-amz-date;x-amz-security-token," in header


def test_aws4_needs_a_request(render):
    assert render.fault('{{aws4 "key" "secret"}}')[1].endswith("can only sign an HTTP request")
