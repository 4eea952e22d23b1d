"""Asks one engine, by each of its routes in turn, within its spacing and its rests."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from math import inf

import trio

from camoufox_client.wire import CamoufoxError
from camoufoxd.config.schema import EngineSetting
from camoufoxd.search import registry
from camoufoxd.search.classify import Outcome, classify
from camoufoxd.search.engine import Engine, EnginePage, Route
from camoufoxd.search.query import SearchQuery
from camoufoxd.search.rate_limit import RateLimiter
from camoufoxd.search.web import Web
from camoufoxd.web.addresses import is_within
from camoufoxd.web.urls import host_of

# Every other engine would fail in the same way.
FATAL = ("gateway_unreachable", "gateway_unauthorized")
# An engine may block a program by never answering. After this long, a tab gets the next query.
_STALLED_SECONDS = 3
ROUTE_NAMES: dict[Route, str] = {"ddgs": "ddgs", "http": "plain HTTP", "tab": "a tab"}


@dataclass(eq=False)
class EngineAttempt:
    """One engine's part in one search."""

    setting: EngineSetting
    question: SearchQuery
    even_if_resting: bool = False
    preferred_route: Route | None = None
    # The best so far, and the route and page that it came from.
    outcome: Outcome = field(default_factory=lambda: Outcome("busy", "Not asked."))
    route: Route | None = None
    page: EnginePage | None = None
    # Infinite while it waits behind other searches.
    seconds_queued: float = 0
    asked_at: float | None = None
    has_failed_a_route: bool = False
    has_ended: bool = False
    on_change: Callable[[], object] = lambda: None

    @property
    def name(self) -> str:
        return self.setting.name

    @property
    def is_last_resort(self) -> bool:
        return self.name in registry.NAMES and registry.load(self.name).is_one_site

    @property
    def has_won(self) -> bool:
        return self.outcome.code is None and not self.is_last_resort


class EngineClient:
    """There is one in the daemon, so that all clients share each engine's rate limit."""

    def __init__(self, now: Callable[[], float]) -> None:
        self.limiters: defaultdict[str, RateLimiter] = defaultdict(lambda: RateLimiter(now))
        # Only their rests are used: an engine that blocks a program may still answer a browser.
        self._plain_limiters: defaultdict[str, RateLimiter] = defaultdict(lambda: RateLimiter(now))
        # For each engine, the latest page behind a parse_error.
        self.last_unparsed: dict[str, str] = {}

    def forget(self) -> None:
        self.limiters.clear()
        self._plain_limiters.clear()
        self.last_unparsed.clear()

    async def ask(self, web: Web, attempt: EngineAttempt, timeout: float) -> None:
        """Fills in `attempt`. The `timeout` runs from the engine's first request."""
        try:
            await self._ask(web, attempt, timeout)
        except CamoufoxError as error:
            attempt.outcome = Outcome(error.code, error.message)
        attempt.has_ended = True

    async def _ask(self, web: Web, attempt: EngineAttempt, timeout: float) -> None:
        engine = registry.engine_for(attempt.setting, web.can_fetch)
        _require_answerable(engine, attempt.question)
        limiter = self.limiters[attempt.name]
        # Capped, so that a short timeoutMs does not refuse a lone caller's next query.
        gap = min(engine.seconds_between_queries, timeout / 2)
        asked_at = await self._first_turn(attempt, gap, timeout)
        web.progress(f"Searching {attempt.name}")
        with trio.move_on_after(timeout) as limit:
            for route in self._routes(web, engine, attempt):
                if attempt.has_failed_a_route:
                    web.progress(f"Asking {attempt.name} again, through {ROUTE_NAMES[route]}")
                    if not await limiter.wait_for_turn(gap, attempt.even_if_resting):
                        break
                await self._try_route(web, engine, attempt, route)
                outcome = attempt.outcome
                if outcome.answered or outcome.hits or outcome.code == "host_blocked":
                    break
                attempt.has_failed_a_route = True
                attempt.on_change()
        if limit.cancelled_caught:
            reason = f"The limit for one engine ({1000 * timeout:.0f} ms, timeoutMs) ran out."
            raise CamoufoxError("timeout", reason)
        _update_limiter(limiter, attempt.outcome, asked_at)
        if attempt.outcome.code == "consent_wall" and limiter.is_resting:
            attempt.outcome.reason += f" It is resting until {limiter.rest_until_iso}."

    async def _first_turn(self, attempt: EngineAttempt, gap: float, timeout: float) -> float:
        limiter = self.limiters[attempt.name]
        if attempt.even_if_resting or not limiter.is_resting:
            if limiter.expected_wait(gap) > timeout:
                raise CamoufoxError(
                    "busy", "Not asked: too many searches are queued. Try again shortly."
                )
            queued_at = trio.current_time()
            attempt.seconds_queued = inf
            if await limiter.wait_for_turn(gap, attempt.even_if_resting):
                attempt.asked_at = trio.current_time()
                attempt.seconds_queued = attempt.asked_at - queued_at
                attempt.on_change()
                return attempt.asked_at
        raise CamoufoxError(
            "consent_wall", f"Not asked: resting until {limiter.rest_until_iso}, after a wall."
        )

    def _routes(self, web: Web, engine: Engine, attempt: EngineAttempt) -> list[Route]:
        routes = engine.usable_routes(web.can_fetch)
        # If the whole engine is resting, tabs have failed too, so the cheaper route gets its turn.
        only_plain_rests = (
            self._plain_limiters[attempt.name].is_resting
            and not self.limiters[attempt.name].is_resting
        )
        if only_plain_rests and "tab" in routes:
            return ["tab"]
        return sorted(routes, key=lambda route: route != attempt.preferred_route)

    async def _try_route(
        self, web: Web, engine: Engine, attempt: EngineAttempt, route: Route
    ) -> None:
        name = attempt.name
        url = engine.address(attempt.question, static=web.can_fetch, base=attempt.setting.url)
        asked_at = trio.current_time()
        page = None
        try:
            page = await _load(web, engine, attempt, route, url)
            outcome = await web.compute(classify, name, url, page, attempt.question)
        except CamoufoxError as error:
            outcome = Outcome(error.code, error.message)
        except trio.Cancelled:
            if route != "tab" and trio.current_time() - asked_at >= _STALLED_SECONDS:
                self._plain_limiters[name].record_wall(asked_at)
            raise
        if page and outcome.code == "parse_error":
            self.last_unparsed[name] = page.body
        if route != "tab":
            _update_limiter(self._plain_limiters[name], outcome, asked_at)

        # Keep the first failure where this one says less: it did not load, or did not parse.
        first = attempt.outcome
        hides_wall = outcome.code == "parse_error" and first.code == "consent_wall"
        if attempt.page and (page is None or hides_wall):
            also = f"{ROUTE_NAMES[route]} failed too ({outcome.code}): {outcome.reason}"
            attempt.outcome = Outcome(first.code, f"{first.reason} {also[0].upper()}{also[1:]}")
        else:
            attempt.outcome, attempt.route, attempt.page = outcome, route, page


async def _load(
    web: Web, engine: Engine, attempt: EngineAttempt, route: Route, url: str
) -> EnginePage:
    question = attempt.question
    if route == "tab":
        return await web.render(url, ready=engine.ready)
    if route == "ddgs":
        query = engine.query_for(question)
        return await web.ask_with_ddgs(attempt.name, url, query, engine.parameters(question))
    headers = engine.headers_for(question)
    if not engine.key_header:
        return await web.fetch(url, trusted=engine.domain is None, headers=headers)
    # The key goes to this address alone, and never comes back in a result or a capture.
    key = attempt.setting.key or ""
    page = await web.fetch(url, follow=False, headers=headers | {engine.key_header: key})
    return EnginePage(page.url, page.status, page.body.replace(key, "***"))


def _require_answerable(engine: Engine, question: SearchQuery) -> None:
    if len(engine.query_for(question)) > engine.max_query_chars:
        raise CamoufoxError(
            "unsupported", f"The query is too long for it; the limit is {engine.max_query_chars}."
        )
    if engine.is_one_site and question.site:
        host = host_of(engine.address(question, static=False))
        if not is_within(host, question.site):
            raise CamoufoxError("unsupported", f"It searches only {host}, which is not `site`.")


def _update_limiter(limiter: RateLimiter, outcome: Outcome, asked_at: float) -> None:
    if outcome.answered:
        limiter.record_answer(asked_at)
    elif outcome.code == "consent_wall":
        limiter.record_wall(asked_at)
