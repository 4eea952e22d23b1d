import pytest

from camoufoxd.web.cookie_rules import MAX_FOR_A_DOMAIN, header_for, store

HERE = "https://www.example.co.uk/docs/page"


@pytest.mark.parametrize(
    ("line", "url", "is_sent"),
    [
        ("a=1", "https://www.example.co.uk/docs/other", True),
        ("a=1", "https://www.example.co.uk/docsx", False),
        ("a=1", "https://sub.www.example.co.uk/docs/", False),
        ("a=1; Path=/; Domain=.Example.co.uk", "http://example.co.uk/", True),
        ("a=1; Path=/; Domain=example.co.uk", "https://notexample.co.uk/", False),
        ("a=1; Path=/; Domain=co.uk", HERE, False),
        ("a=1; Path=/; Domain=other.com", "https://other.com/", False),
        ("a=1; Secure", HERE.replace("https", "http"), False),
        ("a=1; SameSite=None", HERE, False),
        ("a=1; Secure; Partitioned", HERE, True),
        ("a=1; Expires=Thu, 01-Jan-1970 00:00:00 GMT", HERE, False),
        ("a=1; Max-Age=60; Expires=Thu, 01 Jan 1970 00:00:00 GMT", HERE, True),
        ("a=1; Expires=soon; Max-Age=" + "9" * 500, HERE, True),
        ("a=1; Max-Age=-1", HERE, False),
        ("__Host-a=1; Secure; Path=/", HERE, True),
        ("__Host-a=1; Secure; Path=/; Domain=example.co.uk", HERE, False),
        ("__Secure-a=1", HERE, False),
        ("a=\x01", HERE, False),
        ("a=" + "1" * 4096, HERE, False),
    ],
    ids=lambda value: str(value)[:50],
)
def test_where_a_cookie_goes(line, url, is_sent):
    jar = {}
    store(jar, HERE, line)
    assert header_for(jar, url) == (line.partition(";")[0] if is_sent else "")


def test_plain_http_cannot_set_or_replace_a_secure_cookie():
    jar = {}
    store(jar, HERE, "a=1; Secure")
    for line in ("a=2", "b=2; Secure"):
        store(jar, HERE.replace("https", "http"), line)
    assert header_for(jar, HERE) == "a=1"


def test_hosts_of_an_intranet_share_a_cookie():
    jar = {}
    store(jar, "https://sso.corp.internal/", "a=1; Domain=corp.internal")
    store(jar, "https://sso.corp.internal/", "b=1; Domain=internal")
    assert header_for(jar, "https://wiki.corp.internal/") == "a=1"


def test_one_site_cannot_fill_the_jar():
    jar = {}
    store(jar, "https://other.com/", "kept=1")
    for number in range(500):
        store(jar, HERE, f"n{number}=1")
    assert (len(jar), header_for(jar, "https://other.com/")) == (MAX_FOR_A_DOMAIN + 1, "kept=1")
