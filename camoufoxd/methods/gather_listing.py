"""The pages that a `gather` lists, and what it repeats of their notes."""

import re
from collections import Counter, defaultdict

from camoufox_client.wire import Error, Gathered, GatheredPage
from camoufoxd.call import Call
from camoufoxd.crawl.job import JobPage
from camoufoxd.loading.converting import cleaner_for
from camoufoxd.notes import gather as notes
from camoufoxd.notes.content import has_next_page
from camoufoxd.notes.loading import unrendered
from camoufoxd.state import clock
from camoufoxd.state.loaded_page import LoadedPage
from camoufoxd.web.urls import MAX_URL_CHARS, parse

_MAX_PAGE_NOTES = 12
_LOGIN = re.compile(r"^(\s*(?:\w+://)?)[^/?#]*@")


def page_notes(result: Gathered) -> list[str]:
    """The notes of the pages whose passages are shown or, with no passages, of all pages."""
    by_url = {page.url: page.notes for page in result.pages}
    if result.passages:
        places = defaultdict(list)
        for place, passage in enumerate(result.passages, 1):
            for note in by_url[passage.url]:
                places[note].append(place)
        found = [notes.about_passages(numbers, note) for note, numbers in places.items()]
    else:
        counts = Counter(note for each in by_url.values() for note in each)
        # Another note counts these.
        del counts[unrendered()]
        found = [notes.about_pages(count, note) for note, count in counts.most_common()]
    if len(found) > _MAX_PAGE_NOTES:
        found[_MAX_PAGE_NOTES:] = [notes.more_page_notes(len(found) - _MAX_PAGE_NOTES)]
    return found


def listing_of_item(call: Call, item: JobPage) -> GatheredPage:
    if not item.page:
        error = item.error or Error("pending", "Not read yet. Make the same call again.")
        return GatheredPage(_cleaned_url(call, item.url), error=error)
    listing = listing_of(item.page, clock.ms_since(item.loaded_at) if item.from_cache else None)
    if (asked := parse(item.url).url) != listing.url:
        listing.asked = _cleaned_url(call, asked)
    return listing


def listing_of(page: LoadedPage, age_ms: int | None) -> GatheredPage:
    remarks = (*page.notes, *page.document.full.notes)
    return GatheredPage(
        url=page.url,
        title=page.document.title,
        total_chars=len(page.view.text),
        from_cache=age_ms is not None,
        age_ms=age_ms or 0,
        # Only `read` gives a `nextPage`.
        notes=[each for each in remarks if each != has_next_page()],
    )


def _cleaned_url(call: Call, url: str) -> str:
    """A site may have chosen it, and a caller may have put a password in it."""
    return cleaner_for(call).clean(_LOGIN.sub(r"\1", url[:MAX_URL_CHARS]), code=True)
