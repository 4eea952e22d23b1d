"""Asks one engine after another until one has results, and reports why the others failed."""

import time
from collections import defaultdict
from collections.abc import Callable, Sequence

import trio
from msgspec import Struct

from camoufox_client.wire import Attempt, CamoufoxError, Search
from camoufoxd.config.schema import EngineSetting
from camoufoxd.notes import search as notes
from camoufoxd.search import registry
from camoufoxd.search.classify import Outcome, classify
from camoufoxd.search.engine import Engine
from camoufoxd.search.links import is_wrapper
from camoufoxd.search.query import SearchQuery
from camoufoxd.search.rate_limit import RateLimiter
from camoufoxd.search.registry import enabled_engines, engine_for
from camoufoxd.search.results import SearchResults
from camoufoxd.search.web import LoadedPage, Web

# Every other engine would fail in the same way.
_FATAL = ("gateway_unreachable", "gateway_unauthorized")


class _Search(Struct):
    web: Web
    question: SearchQuery
    timeout: float
    deadline: float

    @property
    def whole_limit(self) -> str:
        return f"limit for the whole search ({2000 * self.timeout:.0f} ms, twice timeoutMs)"


class EngineChain:
    """There is one in the daemon, so that all clients share each engine's rate limit."""

    def __init__(self, now: Callable[[], float] = time.time) -> None:
        self._limiters: defaultdict[str, RateLimiter] = defaultdict(lambda: RateLimiter(now))
        # Plain HTTP has its own back-off, since an engine that blocks it may still answer a
        # browser.
        self._http_limiters: defaultdict[str, RateLimiter] = defaultdict(lambda: RateLimiter(now))
        # For each engine, the latest page behind a parse_error.
        self.last_unparsed: dict[str, str] = {}

    def resting(self) -> dict[str, str]:
        return {
            name: limiter.rest_until_iso
            for name, limiter in self._limiters.items()
            if limiter.is_resting
        }

    def forget(self) -> None:
        self._limiters.clear()
        self._http_limiters.clear()
        self.last_unparsed.clear()

    async def search(
        self,
        web: Web,
        question: SearchQuery,
        *,
        engines: Sequence[EngineSetting] | None,
        engine: str | None,
        timeout: float,
    ) -> SearchResults:
        """All the organic results of the first engine that answers. `timeout` is in seconds."""
        try:
            settings = enabled_engines(engines, engine, web.can_fetch)
        except CamoufoxError as error:
            raise CamoufoxError(error.code, error.message, Search(query=question.words)) from None
        last_resort = None
        if all(self._limiters[setting.name].is_resting for setting in settings):
            last_resort = min(settings, key=lambda setting: self._limiters[setting.name].rest_until)
            settings.sort(key=lambda setting: setting is last_resort)

        call = _Search(web, question, timeout, trio.current_time() + 2 * timeout)
        failures: list[tuple[str, Outcome]] = []
        for setting in settings:
            try:
                outcome = await self._try(call, setting, even_if_resting=setting is last_resort)
            except CamoufoxError as error:
                outcome = Outcome(error.code, error.message)
            if outcome.code is None:
                return _success(question, setting.name, outcome, failures)
            failures.append((setting.name, outcome))
            if outcome.code in _FATAL:
                break
        for name, outcome in failures:
            if outcome.hits:
                others = [failure for failure in failures if failure[1] is not outcome]
                return _success(question, name, outcome, others)
        raise _failure(call, failures)

    async def record(
        self, web: Web, engine: str, query: str, engines: Sequence[EngineSetting] | None
    ) -> LoadedPage:
        """Loads an engine's results page for `capture`, whatever it shows. The caller sets the
        deadline."""
        (setting,) = enabled_engines(engines, engine, web.can_fetch)
        engine_spec = engine_for(setting)
        await self._limiters[engine].wait_for_turn(
            engine_spec.seconds_between_queries, even_if_resting=True
        )
        outcome, loaded = await self._ask(web, setting, engine_spec, SearchQuery(query))
        if loaded is None:
            raise CamoufoxError(outcome.code or "navigation_failed", outcome.reason)
        return loaded

    async def _try(
        self, call: _Search, setting: EngineSetting, *, even_if_resting: bool
    ) -> Outcome:
        """Asks one engine, unless its rate limit or the search's deadline forbids it."""
        engine = engine_for(setting)
        limiter = self._limiters[setting.name]
        if len(engine.query_for(call.question)) > engine.max_query_chars:
            limit = engine.max_query_chars
            return Outcome("unsupported", f"The query is too long for it; the limit is {limit}.")
        if limiter.is_resting and not even_if_resting:
            return _resting(limiter)
        if trio.current_time() >= call.deadline:
            return Outcome("timeout", f"Not asked: the {call.whole_limit} had run out.")
        # Capped, so that a short timeoutMs does not refuse a lone caller's next query.
        gap = min(engine.seconds_between_queries, call.timeout / 2)
        if limiter.expected_wait(gap) > call.timeout:
            return Outcome("busy", "Not asked: too many searches are queued. Try again shortly.")

        with trio.move_on_at(call.deadline):
            if not await limiter.wait_for_turn(gap, even_if_resting=even_if_resting):
                return _resting(limiter)
            call.web.progress(f"Searching {setting.name}")
            with trio.move_on_after(call.timeout):
                outcome, _ = await self._ask(call.web, setting, engine, call.question)
                return outcome
            if trio.current_time() < call.deadline:
                return Outcome(
                    "timeout",
                    f"The limit for one engine ({1000 * call.timeout:.0f} ms, timeoutMs) ran out.",
                )
        return Outcome("timeout", f"The {call.whole_limit} ran out.")

    async def _ask(
        self, web: Web, setting: EngineSetting, engine: Engine, question: SearchQuery
    ) -> tuple[Outcome, LoadedPage | None]:
        """Loads and classifies an engine's page, by plain HTTP first if it can, and then in a
        tab."""
        url = engine.address(question, static=web.can_fetch, base=setting.url)
        limiter = self._limiters[setting.name]
        http_limiter = self._http_limiters[setting.name]
        asked_at = trio.current_time()
        supports_http = web.can_fetch and engine.static_url is not None

        async def load(*, in_tab: bool) -> tuple[Outcome, LoadedPage | None]:
            try:
                if in_tab:
                    loaded = await web.render(url, ready=engine.ready, or_fetch=not supports_http)
                elif engine.static_url and engine.form_headers:
                    form = engine.form(question)
                    loaded = await web.post(engine.static_url, engine.form_headers, form)
                else:
                    loaded = await web.fetch(url, trusted=engine.domain is None)
            except CamoufoxError as error:
                return Outcome(error.code, error.message), None
            outcome = await web.compute(classify, setting.name, url, loaded, question)
            if outcome.code == "parse_error":
                self.last_unparsed[setting.name] = loaded.body
            return outcome, loaded

        # An engine is only asked during its rest as a last resort. Tabs have then failed too, so
        # the cheaper way goes first.
        http_first = supports_http and (limiter.is_resting or not http_limiter.is_resting)
        outcome, loaded = await load(in_tab=engine.domain is not None and not http_first)
        if http_first:
            _update_limiter(http_limiter, outcome, asked_at)
        if http_first and not (outcome.answered or outcome.hits or outcome.code == "host_blocked"):
            web.progress(f"Plain HTTP failed; opening {setting.name} in the browser")
            plain = outcome
            plain_page = loaded
            outcome, loaded = await load(in_tab=True)
            # Report the first failure where the tab's says less: it did not load, or did not parse.
            hides_wall = outcome.code == "parse_error" and plain.code == "consent_wall"
            if hides_wall or (loaded is None and plain_page is not None):
                reason = f"{plain.reason} A tab failed too ({outcome.code}): {outcome.reason}"
                outcome = Outcome(plain.code, reason)
                loaded = plain_page

        _update_limiter(limiter, outcome, asked_at)
        if outcome.code == "consent_wall" and limiter.is_resting:
            outcome.reason += f" It is resting until {limiter.rest_until_iso}."
        return outcome, loaded


def _update_limiter(limiter: RateLimiter, outcome: Outcome, asked_at: float) -> None:
    if outcome.answered:
        limiter.record_answer(asked_at)
    elif outcome.code == "consent_wall":
        limiter.record_wall(asked_at)


def _resting(limiter: RateLimiter) -> Outcome:
    return Outcome(
        "consent_wall", f"Not asked: resting until {limiter.rest_until_iso}, after a wall."
    )


def _attempts(failures: list[tuple[str, Outcome]]) -> list[Attempt]:
    return [Attempt(name, outcome.code or "", outcome.reason) for name, outcome in failures]


def _success(
    question: SearchQuery, name: str, outcome: Outcome, failures: list[tuple[str, Outcome]]
) -> SearchResults:
    engine = registry.load(name)
    result_notes = list(outcome.notes)
    if unmet := [each for each in question.filters if each in engine.filtering(question).unmet]:
        result_notes.append(notes.filters_unmet(name, unmet))
    if not outcome.verified:
        result_notes.append(notes.engine_unverified(name))
    if any(is_wrapper(engine, hit.url) for hit in outcome.hits):
        result_notes.append(notes.urls_wrapped())
    return SearchResults(
        engine=name,
        hits=outcome.hits,
        carried=len(outcome.hits),
        verified=outcome.verified,
        tried=_attempts(failures),
        notes=result_notes,
    )


def _failure(call: _Search, failures: list[tuple[str, Outcome]]) -> CamoufoxError:
    """One error for all the engines' failures, with the code that is most useful to the caller."""
    out_of_time = trio.current_time() >= call.deadline

    def importance(failure: tuple[str, Outcome]) -> tuple[bool, ...]:
        outcome = failure[1]
        return (
            outcome.code in _FATAL,
            out_of_time and call.whole_limit in outcome.reason,
            outcome.answered,
            outcome.code == "consent_wall",
            outcome.code == "parse_error",
            # Here this code means a page from another site, so it must not pass for "no results".
            outcome.code != "empty_results",
        )

    name, outcome = max(failures, key=importance)
    message = f"{name}: {outcome.reason}"
    if len(failures) > 1:
        codes = ", ".join(f"{name}: {outcome.code}" for name, outcome in failures)
        message = f"No engine gave results ({codes}). {message}"
    if outcome.code == "consent_wall":
        message += " Wait until then, or read a site that you know directly."
    elif outcome.code == "timeout":
        message += " Try again, pick an `engine`, or raise timeoutMs."
    result = Search(query=call.question.words, tried=_attempts(failures))
    return CamoufoxError(outcome.code or "internal_error", message, result)
