"""Puts the engines in order, races them, and reports who served and why the others did not."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path

import trio

from camoufox_client.wire import Attempt, CamoufoxError, Search
from camoufoxd.config.schema import EngineSetting
from camoufoxd.notes import search as notes
from camoufoxd.search import registry
from camoufoxd.search.asking import FATAL, EngineAttempt, EngineClient
from camoufoxd.search.classify import Outcome
from camoufoxd.search.engine import EnginePage
from camoufoxd.search.hedging import race
from camoufoxd.search.last_worked import LastWorked, Winner
from camoufoxd.search.links import is_wrapper
from camoufoxd.search.query import SearchQuery
from camoufoxd.search.results import SearchResults
from camoufoxd.search.web import Web

# For how long an engine that stood in goes before those that the user put first, or pays for.
STAND_IN_SECONDS = 900
_WHOLE_LIMIT = "limit for the whole search"


class EngineChain:
    def __init__(self, folder: Path | None = None, now: Callable[[], float] = time.time) -> None:
        self._now = now
        self._client = EngineClient(now)
        self._last_worked = LastWorked(folder)
        self.last_unparsed = self._client.last_unparsed

    def resting(self) -> dict[str, str]:
        limiters = self._client.limiters.items()
        return {name: limiter.rest_until_iso for name, limiter in limiters if limiter.is_resting}

    def forget(self) -> None:
        self._client.forget()
        self._last_worked.save(None)

    async def search(
        self,
        web: Web,
        question: SearchQuery,
        settings: Sequence[EngineSetting],
        *,
        timeout: float,
        hedge: float,
    ) -> SearchResults:
        """All the organic results of the first engine to answer. Times are in seconds."""
        among = tuple(setting.name for setting in settings)
        attempts = [EngineAttempt(setting, question) for setting in settings]
        winner = self._standing_winner(settings, among)
        for attempt in attempts:
            if winner and attempt.name == winner.engine:
                attempt.preferred_route = winner.route
        attempts.sort(key=lambda each: (each.is_last_resort, each.preferred_route is None))
        self._wake_one_if_all_rest(attempts)

        with trio.move_on_after(2 * timeout) as whole:
            await race(attempts, lambda each: self._client.ask(web, each, timeout), hedge)
        # Doubtful results serve only where there are no others.
        with_hits = [each for each in attempts if each.outcome.hits]
        with_hits.sort(key=lambda each: (each.outcome.code is not None, each.is_last_resort))
        served = next(iter(with_hits), None)
        limit = f"{_WHOLE_LIMIT} ({2000 * timeout:.0f} ms, twice timeoutMs)"
        failures = _failures(attempts, served, limit if whole.cancelled_caught else None)
        if served is None:
            raise _failure(question, failures)
        if len(among) > 1 and served.route and _should_lead(served, attempts[0]):
            self._last_worked.save(Winner(served.name, served.route, among, self._now()))
        return _success(served, failures)

    async def record(
        self, web: Web, setting: EngineSetting, query: str, timeout: float
    ) -> EnginePage:
        """Loads an engine's results page for `capture`, whatever it shows."""
        attempt = EngineAttempt(setting, SearchQuery(query), even_if_resting=True)
        await self._client.ask(web, attempt, timeout)
        if attempt.page is None:
            raise CamoufoxError(attempt.outcome.code or "navigation_failed", attempt.outcome.reason)
        return attempt.page

    def _standing_winner(
        self, settings: Sequence[EngineSetting], among: tuple[str, ...]
    ) -> Winner | None:
        winner = self._last_worked.winner
        if winner is None or winner.among != among:
            return None
        has_expired = settings[0].is_users_choice and self._now() - winner.since > STAND_IN_SECONDS
        return None if has_expired else winner

    def _wake_one_if_all_rest(self, attempts: list[EngineAttempt]) -> None:
        """The one that is due back first."""
        limiters = self._client.limiters
        engines = [each for each in attempts if not each.is_last_resort] or attempts
        if all(limiters[each.name].is_resting for each in engines):
            woken = min(engines, key=lambda each: limiters[each.name].rest_until)
            woken.even_if_resting = True
            attempts.sort(key=lambda each: (each.is_last_resort, each is woken))


def _should_lead(served: EngineAttempt, leader: EngineAttempt) -> bool:
    """A leader keeps its place if it was only busy, or had nothing for this one query."""
    if not served.has_won:
        return False
    if served is leader:
        return served.has_failed_a_route
    if leader.asked_at is None:
        return leader.outcome.code == "consent_wall"
    was_overtaken_in_queue = not leader.has_ended and leader.seconds_queued > 0.1
    return not (leader.outcome.answered or leader.outcome.hits or was_overtaken_in_queue)


def _failures(
    attempts: list[EngineAttempt], served: EngineAttempt | None, limit: str | None
) -> list[tuple[EngineAttempt, Outcome]]:
    """Each that failed, or was too slow. `limit` names the time limit, if that ended the search."""
    failures = []
    came_after_winner = False
    for attempt in attempts:
        if attempt is served:
            came_after_winner = attempt.has_won
        elif attempt.outcome.code is None:
            continue
        elif attempt.has_ended or attempt.has_failed_a_route:
            failures.append((attempt, attempt.outcome))
        elif limit:
            start = "Not asked: the" if attempt.asked_at is None else "The"
            failures.append((attempt, Outcome("timeout", f"{start} {limit} ran out.")))
        elif attempt.asked_at is not None and not came_after_winner:
            seconds = trio.current_time() - attempt.asked_at
            reason = f"Stopped after {seconds:.1f} s; naming it in `engine` waits longer."
            failures.append((attempt, Outcome("timeout", reason)))
    return failures


def _tried(failures: list[tuple[EngineAttempt, Outcome]]) -> list[Attempt]:
    return [Attempt(each.name, outcome.code or "", outcome.reason) for each, outcome in failures]


def _success(served: EngineAttempt, failures: list[tuple[EngineAttempt, Outcome]]) -> SearchResults:
    name, outcome = served.name, served.outcome
    engine = registry.load(name)
    result_notes = list(outcome.notes)
    if engine.is_one_site:
        result_notes.append(notes.one_site_only(engine.index))
    if unmet := engine.unmet_filters(served.question, served.route):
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
        tried=_tried(failures),
        notes=result_notes,
        route=served.route,
    )


def _failure(question: SearchQuery, failures: list[tuple[EngineAttempt, Outcome]]) -> CamoufoxError:
    """One error for all the engines' failures, with the code that is most useful to the caller."""

    def importance(failure: tuple[EngineAttempt, Outcome]) -> tuple[bool, ...]:
        attempt, outcome = failure
        return (
            outcome.code in FATAL,
            # That one site has nothing does not mean that the web has nothing.
            not attempt.is_last_resort,
            _WHOLE_LIMIT in outcome.reason,
            outcome.answered,
            outcome.code == "consent_wall",
            outcome.code == "parse_error",
            # Here this code means a page from another site, so it must not pass for "no results".
            outcome.code != "empty_results",
        )

    attempt, outcome = max(failures, key=importance)
    message = f"{attempt.name}: {outcome.reason}"
    if len(failures) > 1:
        codes = ", ".join(f"{each.name}: {outcome.code}" for each, outcome in failures)
        message = f"No engine gave results ({codes}). {message}"
    if outcome.code == "consent_wall":
        message += " Wait until then, or read a site that you know directly."
    elif outcome.code == "timeout":
        message += " Try again, pick an `engine`, or raise timeoutMs."
    result = Search(query=question.words, tried=_tried(failures))
    return CamoufoxError(outcome.code or "internal_error", message, result)
