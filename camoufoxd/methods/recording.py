"""What the activity log records of a call: nothing that was typed or read."""

from collections.abc import Collection
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any, get_args
from urllib.parse import unquote

from msgspec.structs import replace

from camoufox_client.control import ActivityEntry
from camoufox_client.wire import Action, CamoufoxError, Gathered, Result
from camoufoxd.methods.services import Services
from camoufoxd.state import clock
from camoufoxd.state.activity import words_of
from camoufoxd.state.open_pages import OpenPage
from camoufoxd.state.secrets import Secrets
from camoufoxd.web.masking import mask
from camoufoxd.web.tokens import looks_random
from camoufoxd.web.urls import parse
from camoufoxd.web.whatwg import URL

_MAX_ADDRESS_CHARS = 300
_MAX_NAME_CHARS = 100
_LEFT_OUT = "…"
# The text of these actions is not put into the page.
_UNTYPED = ("goto", "scroll", "wait_for", "resize", "ask_person")
_REFUSALS = ("not_allowed", "private_network", "host_blocked", "blocked_url")
_MAX_REFUSED_PAGES = 20


class Recording:
    """One call on its way into the log. Its arguments have not been checked."""

    def __init__(self, services: Services, method: str, given: Any, agent: str, session: str):
        self._services = services
        self._began = clock.now()
        given = given if isinstance(given, dict) else {}
        page = services.pages.named_in(given)
        steps = [step for step in (given, *_list(given.get("steps"))) if isinstance(step, dict)]
        self._typed = page.typed_words if page else set()
        for step in steps:
            if isinstance(step.get("text"), str) and step.get("action") not in _UNTYPED:
                self._typed |= words_of(step["text"])
        actions = [step["action"] for step in steps if step.get("action") in get_args(Action)]
        asked = [given.get("url"), *_list(given.get("urls"))]
        asked += [given.get("site")] if method == "gather" else []
        asked += [step.get("text") for step in steps if step.get("action") == "goto"]
        asked += [page.baseline.url] if page else []
        self._entry = ActivityEntry(
            agent=agent,
            session=printable(session),
            call=method,
            actions=actions,
            address=next(filter(None, map(self._address, asked)), ""),
            page_id=page.id if page else None,
        )

    def finish(self, result: Result | None) -> None:
        """A call with no result was cancelled."""
        entry = self._entry
        entry.time = datetime.now(UTC).isoformat(timespec="milliseconds")
        entry.ms = clock.ms_since(self._began)
        if result is None:
            entry.outcome = "aborted"
        elif result.error:
            entry.outcome = result.error.code
        else:
            entry.page_id = entry.page_id or getattr(result, "page_id", None)
            reached = self._address(getattr(result, "url", None))
            entry.led_to = reached if reached not in ("", entry.address) else None
        self._services.activity.add(entry)
        # A gather succeeds even if some of its pages are refused.
        pages = result.pages if isinstance(result, Gathered) else []
        refused = [(p.url, p.error.code) for p in pages if p.error and p.error.code in _REFUSALS]
        for url, code in refused[:_MAX_REFUSED_PAGES]:
            self._services.activity.add(replace(entry, address=self._address(url), outcome=code))

    def _address(self, url: object) -> str:
        return _shown(url, self._typed, self._services.secrets) if isinstance(url, str) else ""


def address_of(page: OpenPage, secrets: Secrets) -> str:
    """Where an open page is, as the log would show it."""
    return _shown(page.baseline.url, page.typed_words, secrets)


def printable(name: str) -> str:
    """A name that an agent chose must not move a terminal's cursor, or pass for another line."""
    return "".join(each if each.isprintable() else "?" for each in name[:_MAX_NAME_CHARS])


def _shown(url: str, typed_words: Collection[str], secrets: Secrets) -> str:
    """The address without its login, query and fragment, or the private parts of its path."""
    try:
        origin, *segments = _public_parts(url)
    except CamoufoxError:
        return ""
    if typed_words:
        # Applications put what was typed into the path too, as in /search/blue-shoes.
        segments = [
            each if words_of(unquote(each)).isdisjoint(typed_words) else _LEFT_OUT
            for each in segments
        ]
    stored = secrets.by_name.values()
    values = tuple(value for each in stored for value in (each.value, *each.masked_at(origin)))
    return mask("/".join([origin, *segments]), values)[0][:_MAX_ADDRESS_CHARS]


@lru_cache(maxsize=256)
def _public_parts(url: str) -> tuple[str, ...]:
    parsed = URL(parse(url.encode(errors="replace").decode()).url)
    # What follows a semicolon is a parameter, such as Java's session id.
    segments = [each.partition(";")[0] for each in parsed.pathname.split("/")[1:]]
    return parsed.origin, *(_LEFT_OUT if looks_random(unquote(each)) else each for each in segments)


def _list(value: object) -> list[Any]:
    return value if isinstance(value, list) else []
