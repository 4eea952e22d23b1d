"""The one policy: what may go to disk, and what may answer."""

import pytest

from camoufoxd.browser.raw_page import Source
from camoufoxd.config.schema import Config
from camoufoxd.content.document import Document, View
from camoufoxd.content.jobs import ConvertOptions
from camoufoxd.loading import policy
from camoufoxd.loading.request import PageRequest
from camoufoxd.state.load_facts import LoadFacts
from camoufoxd.state.loaded_page import LoadedPage
from camoufoxd.web.tokens import may_hold_token
from camoufoxd.web.urls import parse

LOCAL = LoadFacts(sources=[Source("127.0.0.1", 80, ("127.0.0.1",))])


def request(**fields):
    return PageRequest(parse("https://example.com/"), **fields)


def page(**fields):
    return LoadedPage(document=Document("", View("")), url="", status=200, served_by="", **fields)


@pytest.mark.parametrize(
    ("facts", "expected"),
    [
        ({}, "public"),
        ({"cache_control": "no-cache, max-age=0"}, "public"),
        ({"cache_control": "max-age=60, Private"}, "marked private"),
        ({"cache_control": "no-store, max-age=60"}, "marked private"),
        ({"cache_control": None}, "unproven"),
        ({"may_be_personal": True}, "unproven"),
        ({"may_be_personal": True, "is_same_for_strangers": True}, "public"),
        ({"session": "work"}, "private"),
        ({"has_secret_address": True, "is_same_for_strangers": True}, "private"),
        ({"is_known_to_site": True}, "private"),
        ({"has_masked_secret": True}, "private"),
        ({"sources": LOCAL.sources}, "private"),
    ],
)
def test_only_a_public_page_is_stored(facts, expected):
    assert policy.privacy_of(LoadFacts(**facts)) == expected
    assert policy.may_store(request(), page(facts=LoadFacts(**facts))) == (expected == "public")


@pytest.mark.parametrize(
    ("asked", "in_memory", "on_disk"),
    [
        ({}, 600_000, 0),
        ({"fresh": True, "max_age_ms": 5}, 0, 0),
        ({"wait_for": "p"}, 0, 0),
        ({"is_continuation": True}, 600_000, 600_000),
        ({"max_age_ms": 10**7}, 10**7, 10**7),
        ({"max_age_ms": 10**7, "is_gathered": True}, 600_000, 10**7),
        ({"max_age_ms": 5, "session": "work"}, 5, 0),
        ({"max_age_ms": 5, "options": ConvertOptions(html=True)}, 5, 0),
    ],
)
def test_how_old_a_copy_may_be(asked, in_memory, on_disk):
    ages = [policy.max_age_ms(request(**asked), tier, Config()) for tier in ("memory", "disk")]
    assert ages == [in_memory, on_disk]


@pytest.mark.parametrize(
    ("asked", "kept", "age_ms", "expected"),
    [
        ({}, {}, 0, True),
        ({}, {"verdict": "unfinished"}, 0, False),
        ({"is_continuation": True}, {"verdict": "unfinished"}, 0, True),
        ({}, {"verdict": "short"}, 29_000, True),
        ({}, {"verdict": "short"}, 30_000, False),
        ({}, {"facts": LOCAL}, 0, False),
        ({"max_age_ms": 5}, {"facts": LOCAL}, 0, True),
        ({"max_age_ms": 5, "is_gathered": True}, {"facts": LOCAL}, 0, False),
        ({"render": True}, {"facts": LoadFacts(is_unrendered=True)}, 0, False),
        ({}, {"route": "/inbox"}, 0, False),
    ],
)
def test_which_copies_answer(asked, kept, age_ms, expected):
    assert policy.may_answer(request(**asked), page(**kept), age_ms) == expected


@pytest.mark.parametrize(
    "rest",
    [
        "/a.pdf?X-Amz-Signature=abc&X-Amz-Expires=60",
        "/a?sv=2024&sig=hush",
        "/a?api_key=hush",
        "/a?accessToken=hush",
        "/a?t=hush",
        "/a?u=k3x9f2a7",
        "/cart;jsessionid=hush",
        "/#access_token=hush",
        "/document/d/1BxiMVs0XRA5nFMdKvBdBZjgmUUqptlbs74OgvE2upms/edit",
        "/reset/9f86d081884c7d659a2feaa0c55ad015",
        "/share/123e4567-e89b-12d3-a456-426614174000",
        "/#/invite/Zk3vQ9xLmP2aRt7wYb1n",
    ],
)
def test_an_address_that_may_be_a_credential(rest):
    assert may_hold_token(f"https://example.com{rest}")


@pytest.mark.parametrize(
    "rest",
    [
        "/3/library/secrets.html#secrets.token_hex",
        "/list?page=2&sort=price&lang=en&author=me",
        "/search?q=api+token",
        "/2024/03/05/top-10-python3-libraries-for-2024",
        "/api/ConcurrentHashMap.KeySetView.html",
        "/docs/Web/API/XMLHttpRequestEventTarget",
        "/item?id=38123456",
        "/docs/x86_64-unknown-linux-gnu/v1.2.3",
    ],
)
def test_an_ordinary_address(rest):
    assert not may_hold_token(f"https://example.com{rest}")
