import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from camoufox_client.wire import CamoufoxError
from camoufoxd.web.urls import Destination, endpoint, parse


@pytest.mark.parametrize(
    ("typed", "url", "host", "port"),
    [
        (" https://Example.COM/a b#top\n", "https://example.com/a%20b#top", "example.com", 443),
        ("example.com/x", "https://example.com/x", "example.com", 443),
        ("example.com:8443?q=a:b", "https://example.com:8443/?q=a:b", "example.com", 8443),
        ("a.test/web/http://b.test", "https://a.test/web/http://b.test", "a.test", 443),
        ("//example.com/x", "https://example.com/x", "example.com", 443),
        ("http://example.com./", "http://example.com./", "example.com", 80),
        ("bücher.example", "https://xn--bcher-kva.example/", "xn--bcher-kva.example", 443),
        ("localhost:3000", "http://localhost:3000/", "localhost", 3000),
        ("app.localhost", "http://app.localhost/", "app.localhost", 80),
        ("localhost:443", "https://localhost/", "localhost", 443),
        ("192.168.1.5/x", "http://192.168.1.5/x", "192.168.1.5", 80),
        ("[::1]:3000", "http://[::1]:3000/", "::1", 3000),
        ("1.1.1.1", "https://1.1.1.1/", "1.1.1.1", 443),
        ("http://0x7f.1", "http://127.0.0.1/", "127.0.0.1", 80),
        ("http://a.test@b.test/", "http://a.test@b.test/", "b.test", 80),
        ("http://a.test\\@b.test/", "http://a.test/@b.test/", "a.test", 80),
    ],
)
def test_what_people_type(typed, url, host, port):
    assert parse(typed) == Destination(url, host, port)


@pytest.mark.parametrize(
    "typed",
    [
        "",
        "two secret words",
        "file:///secret",
        "javascript:secret()",
        "data:,secret",
        "view-source:https://secret.test",
        "about:secret",
        "ws://secret.test",
        "/etc/secret",
        "./secret.html",
        "~/secret",
        "C:\\secret",
        "http://",
        "http://secret.test:65536",
        "http://secret..test",
        "http://secret'(x).test",
        "http://a.test/sec\nret",
        "http://a.test/secret\x00x",
        "http://a.test/secret\x9b",
        "http://a.test/secret\ud800",
        pytest.param("http://a.test/secret" + "x" * 8192, id="long"),
        pytest.param("http://a.test/secret" + "é" * 2000, id="long once encoded"),
    ],
)
def test_refusals_do_not_echo_the_url(typed):
    with pytest.raises(CamoufoxError) as caught:
        parse(typed)
    assert caught.value.code == "blocked_url"
    assert "secret" not in caught.value.message


def test_the_longest_url_is_accepted():
    url = "http://a.test/".ljust(8192, "x")
    assert parse(url).url == url


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("https://Example.com./x", ("example.com", 443)),
        ("ws://[::1]/", ("::1", 80)),
        ("wss://a.test:8443/", ("a.test", 8443)),
        ("http://a.test/\ud800", ("a.test", 80)),
        ("http://odd!name.test/", ("odd!name.test", 80)),
        ("about:blank", None),
        ("chrome-error://chromewebdata/", None),
        ("example.com", None),
        ("", None),
    ],
)
def test_endpoint(url, expected):
    assert endpoint(url) == expected


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(
    st.sampled_from(["", "http://", "https://a.", "//"]),
    st.text("ab01x.:/\\@[]%#?。ü -", max_size=12) | st.text(max_size=12),
)
def test_any_text_is_refused_or_reaches_a_fixed_point(prefix, text):
    try:
        destination = parse(prefix + text)
    except CamoufoxError as error:
        assert error.code == "blocked_url"
    else:
        assert parse(destination.url) == destination
        assert endpoint(destination.url) == (destination.host, destination.port)
