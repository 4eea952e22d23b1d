"""Signs that a page is only part of a text: a link to a next page, or a paywall."""

import re
from collections.abc import Iterable, Iterator
from urllib.parse import parse_qs, urlsplit

from camoufoxd.content.html.dom import Element, squeeze, text_of
from camoufoxd.content.html.urls import Resolver, is_fragment

_NEXT_WORDS = (
    "next|older|weiter|nächste|suivante?|siguiente|successiva|próxima|volgende|далее"
    "|次へ|次のページ|下一页"
)
_MAY_SAY_NEXT = re.compile(_NEXT_WORDS, re.IGNORECASE)
_NEXT = re.compile(
    rf"\W*(?:go to |page |página )?(?:{_NEXT_WORDS})(?: (?:page|posts|entries|results|seite))?\W*"
    r"|[›»>→⟩〉❯]"
)
_PAGE_NUMBER = re.compile(r"(?:[/_-](?:page|p|index)?[/_-]?(\d{1,4})|/index)?(?:\.html?)?/?$")
_PAGE_PARAMETER = re.compile(r"p|pg|.*page.*|start|offset|after|cursor|_?next")
_NOT_FREE = re.compile(r'"isAccessibleForFree"\s*:\s*"?false', re.IGNORECASE)
_PAYWALL_PROMPT = re.compile(
    r"\b(?:subscri\w+|(?:sign|log) ?(?:in|up)|register|member|upgrade|account)\b[^.!?]{0,60}"
    r"\bto (?:(?:continue|keep) reading|(?:read|unlock) (?:the (?:rest|full|whole)|this))"
    r"|\bto (?:continue|keep) reading\b[^.!?]{0,60}\b(?:subscri|(?:sign|log) ?(?:in|up)|register)"
    r"|\bthis (?:post|article|story) is (?:only |reserved )?for (?:\w+ )?(?:subscriber|member)s",
    re.IGNORECASE,
)
_MAX_PROMPT_CHARS = 250


def next_page(root: Element, url: str, *, is_dated: bool) -> str | None:
    """The address that the page gives as its next, if that is on the same host.

    A manual's rel="next" is its next chapter, but a dated post's is only another post.
    """
    urls = Resolver(root, url)
    declared = numbered = None
    for link, target in _links_on_host(root, urls, url):
        words = squeeze(link.get("aria-label") or text_of(link)).lower()
        is_declared = "next" in link.get("rel", "").lower().split()
        says_next = is_declared or _NEXT.fullmatch(words) or "next" in link.get("class", "")
        is_next_number = words == str(_page_number(url) + 1) == str(_page_number(target))
        if says_next and continues(url, target):
            return target
        # In a table with a header, a number is a row's id.
        if is_next_number and continues(url, target) and not link.xpath("ancestor::table[1]//th"):
            numbered = numbered or target
        is_named = len(words) > 1 and _NEXT.fullmatch(words) and _may_continue(url, target)
        if ((is_declared or is_named) and not is_dated) or words == "next page":
            declared = declared or target
    return numbered or declared


def continues(url: str, target: str) -> bool:
    """Whether the addresses differ only by a page number, unlike those of two chapters."""
    here, there = urlsplit(url), urlsplit(target)
    if here.path.rstrip("/") == there.path.rstrip("/"):
        before = parse_qs(here.query)
        changed = [key for key, value in parse_qs(there.query).items() if before.get(key) != value]
        return any(_PAGE_PARAMETER.fullmatch(key.lower()) for key in changed)
    stem = _PAGE_NUMBER.sub("", there.path)
    if stem == here.path.rstrip("/"):
        return _page_number(target) == 2
    return stem == _PAGE_NUMBER.sub("", here.path) and _page_number(target) == _page_number(url) + 1


def _may_continue(url: str, target: str) -> bool:
    has_same_path = urlsplit(url).path == urlsplit(target).path
    return has_same_path or _page_number(target) == _page_number(url) + 1


def declares_paywall(root: Element) -> bool:
    tiers = (m.get("content") for m in root.iter("meta") if "content_tier" in m.get("property", ""))
    linked_data = (s.text or "" for s in root.iter("script") if "ld+json" in s.get("type", ""))
    return "locked" in tiers or any(map(_NOT_FREE.search, linked_data))


def asks_to_subscribe(texts: Iterable[str]) -> bool:
    short = (text.lower() for text in texts if len(text) <= _MAX_PROMPT_CHARS)
    # Looking for these first spares most texts the slow pattern.
    likely = (text for text in short if "read" in text or "unlock" in text or " for " in text)
    return any(map(_PAYWALL_PROMPT.search, likely))


def _links_on_host(root: Element, urls: Resolver, url: str) -> Iterator[tuple[Element, str]]:
    """Only links that could say "next" or be a number, since resolving every address is slow."""
    host = urlsplit(url).netloc
    for link in root.iter("link", "a"):
        href = link.get("href", "#").strip()
        if is_fragment(href):
            continue
        words = text_of(link).strip()
        names = " ".join([words, *(link.get(key, "") for key in ("rel", "class", "aria-label"))])
        if len(words) <= 4 or _MAY_SAY_NEXT.search(names):
            target = urls.target(href)
            if target and target != url and urlsplit(target).netloc == host:
                yield link, target


def _page_number(url: str) -> int:
    parts = urlsplit(url)
    for key, values in parse_qs(parts.query).items():
        if _PAGE_PARAMETER.fullmatch(key.lower()) and re.fullmatch(r"\d{1,4}", values[0]):
            return int(values[0])
    found = _PAGE_NUMBER.search(parts.path)
    return int(found[1]) if found and found[1] else 1
