"""The cache that all clients share."""

import itertools

from camoufox_client import Client
from tests.support.processes import eventually, failure, says
from tests.support.rpc import Raw
from tests.support.web import LAB, Reply, article, redirect


def versions(extra="", **options):
    numbers = itertools.count(1)
    return lambda request: Reply(article(f"<p>Version {next(numbers)}</p>{extra}"), **options)


def test_a_second_agent_gets_a_hit(client, daemon, web):
    url = web.page(article())
    first, second = client.read(url), Client(daemon.socket).read(url, max_chars=100)
    assert (first.from_cache, second.from_cache) == (False, True)
    assert first.text.startswith(second.text)
    assert says(second, "From the cache")
    assert len(web.hits(url)) == 1


def test_an_entry_expires_and_a_continuation_says_so(client, daemon, web):
    url = web.page(article())
    client.read(url)
    daemon.configure(cache={"pageMs": 1})
    page = client.read(url, offset=100)
    assert not page.from_cache
    assert says(page, "offsets may have moved")


def test_routes_are_pages_of_their_own(client):
    for route, mark in [("#/a", "ROUTE-a"), ("#/b", "ROUTE-b"), ("#inbox", "ROUTE-nbox")] * 2:
        page = client.read(f"{LAB}/hash{route}")
        assert mark in page.text
        assert page.url == f"{LAB}/hash{route}"
    assert page.from_cache
    assert client.read(f"{LAB}/hash").text.startswith("# MARK-ROUTE-\n")


def test_a_fragment_that_names_an_element_is_the_same_page(client, web):
    url = web.page(article("<h2 id=one>One</h2><h2 id='två'>Two</h2>"))
    client.read(f"{url}#one")
    assert client.read(url).url == url
    assert client.read(f"{url}#två").text.startswith("## Two")
    assert len(web.hits(url)) == 1


def test_overlapping_reads_share_one_load_and_survive_a_leaver(client, daemon, web, threads):
    gate = web.gate()
    url = web.page(Reply(article("<h2 id=one>One</h2>"), gate=gate))
    saved = client.status().cache.shared_loads
    with Raw(daemon) as leaver:
        leaver.send("read", url=url)
        eventually(lambda: web.hits(url))
        others = [threads.submit(client.read, url + tail) for tail in ("", "", "#one")]
        eventually(lambda: client.status().cache.shared_loads == saved + 3)
    gate.set()
    assert all("Gauge A" in other.result().text for other in others)
    assert len(web.hits(url)) == 1


def test_wait_for_and_schema_always_load(client, web):
    url = web.page(article())
    client.read(url)
    client.read(url, wait_for="h1")
    client.read(url, schema={"type": "object", "properties": {"title": {"x-ref": "e1"}}})
    assert len(web.hits(url)) == 3


def test_a_failure_is_not_kept(client, web):
    replies = iter([Reply("down", 503), article()])
    url = web.page(lambda request: next(replies))
    assert failure(client.read, url).code == "http_error"
    assert "Gauge A" in client.read(url).text


def test_fresh_gets_past_both_caches_and_replaces_the_entry(client, web):
    url = web.page(versions(headers={"Cache-Control": "max-age=3600"}))
    assert "Version 1" in client.read(url).text
    assert "Version 2" in client.read(url, fresh=True).text
    again = client.read(url)
    assert again.from_cache
    assert "Version 2" in again.text


def test_a_miss_is_not_the_browsers_own_copy(client, daemon, web):
    daemon.configure(cache={"pageMs": 0})
    clings = "<script>onbeforeunload = () => 'stay'</script>"
    url = web.page(versions(clings, headers={"Cache-Control": "max-age=3600"}))
    assert "Version 1" in client.read(url).text
    assert "Version 2" in client.read(url).text


def test_an_older_load_does_not_overwrite_a_fresh_one(client, web, threads):
    gate = web.gate()
    slow = web.page(Reply(article("<p>Old</p>"), gate=gate))
    replies = iter([redirect(slow), article("<p>New</p>")])
    url = web.page(lambda request: next(replies))
    older = threads.submit(client.read, url)
    eventually(lambda: web.hits(slow))
    assert "New" in client.read(url, fresh=True).text
    gate.set()
    assert "Old" in older.result().text
    assert "New" in client.read(url).text


def test_a_hit_obeys_the_policy_of_now(client, daemon, web):
    url = web.page(redirect(web.page(article(), site="https://www.example.org")))
    client.read(url)
    daemon.configure(blockedHosts=["example.org"])
    assert failure(client.read, url).code == "host_blocked"


def test_a_dev_server_is_read_anew_each_time(client, daemon, web):
    daemon.configure(network={"allowHosts": [f"127.0.0.1:{web.canary_port}"]})
    bare = f"127.0.0.1:{web.canary_port}/app"
    assert "CANARY" in client.read(bare).text
    assert not client.read(bare).from_cache
    assert client.read(bare, offset=10).from_cache
    daemon.configure()
    assert failure(client.read, bare, offset=10).code == "private_network"


def test_the_cache_stays_within_its_bound(client, daemon, web):
    daemon.configure(cache={"maxBytes": 12_000})
    urls = [web.page(article()) for _ in range(4)]
    for url in urls:
        client.read(url)
    assert 0 < client.status().cache.bytes <= 12_000
    assert client.read(urls[-1]).from_cache
    assert not client.read(urls[0]).from_cache
