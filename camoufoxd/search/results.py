"""What a caller gets of a stored search: filtered, cut to size, and with wrappers resolved."""

from collections.abc import Callable

import trio
from msgspec import Struct
from msgspec.structs import replace

from camoufox_client.prose import counted
from camoufox_client.wire import Attempt, CamoufoxError, Hit
from camoufoxd.config.schema import MAX_RESULTS
from camoufoxd.notes import search as notes
from camoufoxd.search import registry
from camoufoxd.search.engine import Engine, Route
from camoufoxd.search.links import (
    host_of_hit,
    is_at,
    is_wrapper,
    target_of,
    web_url,
    without_duplicates,
)
from camoufoxd.search.web import Web

RESOLVED_AT_ONCE = 3


class SearchResults(Struct, frozen=True):
    """An engine's results. Their text is still untrusted."""

    engine: str
    hits: list[Hit]
    # How many the page had.
    carried: int
    verified: bool = True
    tried: list[Attempt] = []
    notes: list[str] = []
    route: Route | None = None


def select(found: SearchResults, n: int, blocks_host: Callable[[str], bool]) -> SearchResults:
    """The first `n` results that are not on a blocked host."""
    allowed = [hit for hit in found.hits if not _is_blocked(hit, blocks_host)]
    shown = allowed[: min(n, MAX_RESULTS)]
    result_notes = list(found.notes)
    if blocked := len(found.hits) - len(allowed):
        result_notes.append(notes.blocked_dropped(blocked))
    if len(shown) < len(allowed) and n < MAX_RESULTS:
        result_notes.append(notes.cut_by_n(found.carried, n, MAX_RESULTS))
    elif len(shown) < len(allowed):
        result_notes.append(notes.cut_by_ceiling(found.carried, MAX_RESULTS))
    return replace(found, hits=shown, notes=result_notes)


async def resolve(
    web: Web,
    found: SearchResults,
    *,
    timeout: float,
    blocks_host: Callable[[str], bool] = lambda host: False,
) -> SearchResults:
    """Replaces wrappers by where they lead, within `timeout` seconds for them all.

    A redirect that is only looked at never meets the guard, so pass `blocks_host` unless
    the answer goes through `select` afterwards.
    """
    engine = registry.load(found.engine)
    wrappers = [hit.url for hit in found.hits if is_wrapper(engine, hit.url)]
    targets: dict[str, str] = {}
    refused: set[str] = set()
    waiting = iter(wrappers)

    async def work() -> None:
        for wrapper in waiting:
            try:
                if target := await _follow(web, engine, wrapper):
                    targets[wrapper] = target
            except CamoufoxError as error:
                # If the engine's own host is the blocked one, the target is simply unknown.
                if error.code == "host_blocked" and not _is_blocked(Hit("", wrapper), blocks_host):
                    refused.add(wrapper)

    if wrappers:
        web.progress(f"Resolving {counted(len(wrappers), 'result')}")
    with trio.move_on_after(timeout):
        async with trio.open_nursery() as nursery:
            for _ in range(RESOLVED_AT_ONCE):
                nursery.start_soon(work)

    allowed = []
    for hit in found.hits:
        if hit.url in targets:
            final = replace(hit, url=targets[hit.url], site=None)
            if not _is_blocked(final, blocks_host):
                allowed.append(final)
        elif hit.url not in refused:
            allowed.append(hit)
    distinct = without_duplicates(allowed)

    result_notes = [note for note in found.notes if note != notes.urls_wrapped()]
    if failed := len(wrappers) - len(targets) - len(refused):
        result_notes.append(notes.unresolved(failed, len(wrappers)))
    if blocked := len(found.hits) - len(allowed):
        result_notes.append(notes.resolved_to_blocked(blocked))
    if repeated := len(allowed) - len(distinct):
        result_notes.append(notes.resolved_to_same(repeated))
    return replace(found, hits=distinct, notes=result_notes)


async def _follow(web: Web, engine: Engine, wrapper: str) -> str | None:
    location = None
    if web.can_fetch:
        answer = await web.fetch(wrapper, follow=False)
        location = answer.location
        if location is None and answer.status != 200:  # A 200 redirects by script.
            return None
    target = target_of(engine, location or await web.land(wrapper), wrapper)
    url = web_url(target or "")
    if url is None or is_at(engine.opaque_wrapper, url) or is_at(engine.wall_address, url):
        return None
    return target


def _is_blocked(hit: Hit, blocks_host: Callable[[str], bool]) -> bool:
    return bool(host := host_of_hit(hit)) and blocks_host(host)
