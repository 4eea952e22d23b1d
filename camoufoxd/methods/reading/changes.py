"""`read` with `changes`: loads a page, and gives what differs from the copy before."""

import time
from datetime import UTC, datetime

from msgspec.structs import replace

from camoufox_client.params import ReadParams
from camoufox_client.wire import CamoufoxError, Page
from camoufoxd.call import Call
from camoufoxd.content.views.changes import diff
from camoufoxd.loading import policy
from camoufoxd.loading.repository import Comparison, PageRepository
from camoufoxd.loading.request import PageRequest
from camoufoxd.loading.source import PageSource
from camoufoxd.methods import answers
from camoufoxd.methods.reading.view import read_view
from camoufoxd.model.ranker import Ranker
from camoufoxd.notes import changes as notes
from camoufoxd.state.store.reader import Record
from camoufoxd.workers.pool import Workers


async def read_changes(
    call: Call,
    params: ReadParams,
    request: PageRequest,
    source: PageSource,
    repository: PageRepository,
    workers: Workers,
    ranker: Ranker,
) -> Page:
    remarks = []
    if not request.is_continuation:
        before = await repository.latest_copy(call, request)
        if before and not repository.last_comparison(call, request):
            # The load drops the cached copy, and may then fail.
            repository.save_comparison(call, request, Comparison(None, before))
        # A crawl leaves only an unrendered copy of most pages.
        before = before or await repository.latest_copy(call, replace(request, is_for_index=True))
        # A page that was loaded with cookies is stored only if a stranger gets the same.
        result = await source.get(call, replace(request, fresh=True, may_ask_twice=True))
        comparison = Comparison(before, Record(result.page, time.time()))
        repository.save_comparison(call, request, comparison)
        remarks = list(result.notes)
        if not (call.config.store.enabled and policy.may_store(request, result.page)):
            remarks.append(notes.only_in_memory())
    elif last := repository.last_comparison(call, request):
        comparison = last
    else:
        raise CamoufoxError(
            "unsupported", "There is no earlier answer with `changes` to go on in. Omit offset."
        )
    if comparison.before is None:
        page = await read_view(workers, ranker, call, comparison.after.page, "", params)
        page.notes.append(notes.no_copy())
    else:
        page = await _differences(workers, call, comparison.before, comparison.after, params)
    page.notes += remarks
    return page


async def _differences(
    workers: Workers, call: Call, before: Record, after: Record, params: ReadParams
) -> Page:
    old, new = (each.page.document.view(full=params.full) for each in (before, after))
    shows_gone = after.page.facts.is_unrendered or not before.page.facts.is_unrendered
    with call.time_limit():
        text = await workers.run(diff, old, new, shows_gone)
    page = answers.frame(after.page, new)
    page.total_chars = len(text)
    date = datetime.fromtimestamp(before.loaded_at, UTC)
    page.compared_with = date.isoformat(timespec="seconds")
    if not shows_gone and old.text != new.text:
        page.notes.append(notes.new_since_unrendered(date, before.age_ms))
    elif text:
        page.notes.append(notes.differs(date, before.age_ms))
    else:
        is_rest_same = before.page.document.full.text == after.page.document.full.text
        page.notes.append(notes.same(date, before.age_ms, is_whole=params.full or is_rest_same))
    builds = {each.page.facts.converter.rpartition("-")[0] for each in (before, after)}
    if text and len(builds) > 1:
        page.notes.append(notes.other_converter())
    answers.add_slice(page, text, params.offset or 0, params, call.config)
    return page
