"""The part of a page that a read asked for: a slice, an outline, or what `find` matches."""

import trio

from camoufox_client.params import Part
from camoufox_client.wire import Link, Page
from camoufoxd.call import Call
from camoufoxd.content.document import View
from camoufoxd.content.limits import MAX_LINKS
from camoufoxd.content.retrieval.find import find, find_by_meaning
from camoufoxd.content.retrieval.meaning import language_samples
from camoufoxd.content.retrieval.model import NoModel
from camoufoxd.content.retrieval.query import has_phrase, is_literal
from camoufoxd.content.snapshot import extraction
from camoufoxd.content.views.outline import outline
from camoufoxd.content.views.slices import fits
from camoufoxd.methods import answers
from camoufoxd.model.ranker import Ranker
from camoufoxd.notes import views as notes
from camoufoxd.notes.ranking import words_alone
from camoufoxd.state.loaded_page import LoadedPage, anchor_in
from camoufoxd.web.sites import site_of
from camoufoxd.workers.pool import Workers


async def read_view(
    workers: Workers, ranker: Ranker, call: Call, stored: LoadedPage, fragment: str, params: Part
) -> Page:
    document = stored.document
    view = document.view(full=params.full)
    page = answers.frame(stored, view)
    anchor = "" if stored.route else fragment
    if anchor:
        page.url = f"{page.url.partition('#')[0]}#{anchor}"
    if params.find:
        found = await _find(workers, ranker, call, view, document.full, params)
        page.text = found.text
        page.sections = found.sections
        page.truncated = True
        if found.text:
            page.notes.append(notes.only_passages())
        page.notes += found.notes
    elif params.outline:
        _add_outline(page, view, params, call)
    else:
        _add_text(page, view, anchor, params, call)
    if params.links:
        add_links(page, stored, params, call)
    if params.schema:
        page.extracted, extraction_notes = extraction.extract(dict(params.schema), document.refs)
        page.notes += extraction_notes
    return page


async def _find(
    workers: Workers, ranker: Ranker, call: Call, view: View, full: View, params: Part
) -> View:
    words = params.find or ""
    limit = answers.char_limit(params, call.config)
    arguments = view, words, limit, params.max_bytes, None if view is full else full
    remarks = []
    with call.time_limit():
        by_words = is_literal(words) or await workers.run(has_phrase, full.text, words)
    if not by_words:
        try:
            samples = language_samples(words, view.text)
            model = await ranker.choose(call, samples, trio.current_time())
            return await ranker.run(call, model, find_by_meaning, *arguments)
        except NoModel as reason:
            remarks.append(words_alone(str(reason)))
    with call.time_limit():
        found = await workers.run(find, *arguments)
    found.notes += remarks
    return found


def _add_outline(page: Page, view: View, params: Part, call: Call) -> None:
    limit = answers.char_limit(params, call.config)
    headings = outline(view, params.depth, lambda text: fits(text, limit, params.max_bytes))
    answers.add_slice(page, headings.text, params.offset or 0, params, call.config)
    first = headings.text.count("\n", 0, page.offset)
    page.sections = headings.sections[first : first + len(page.text.splitlines())]
    page.truncated |= len(headings.sections) < len(view.sections)
    if headings.text:
        page.notes.append(notes.is_outline())
    page.notes += headings.notes


def add_links(page: Page, stored: LoadedPage, params: Part, call: Call) -> None:
    kept = links = stored.document.links
    if params.same_site:
        links = _on_site(kept, stored.url)
        if kept and not links:
            page.notes.append(notes.no_links_on_site(len(kept)))
    limit = params.max_links or call.config.read.max_links
    answers.list_links(page, links, limit)
    if len(kept) >= MAX_LINKS and len(links) <= limit:
        page.notes.append(notes.links_not_kept(len(kept)))


def _on_site(links: list[Link], url: str) -> list[Link]:
    site = site_of(url)
    return [link for link in links if site_of(link.url) == site]


def _add_text(page: Page, view: View, anchor: str, params: Part, call: Call) -> None:
    start = params.offset
    if start is None and anchor:
        start = anchor_in(view, anchor)
        page.notes.append(
            notes.anchor_outside_main() if start is None else notes.starts_at_anchor(start)
        )
    answers.add_slice(page, view.text, start or 0, params, call.config)
    if page.has_more and not params.offset and len(view.sections) > 1:
        page.notes.append(notes.shorter_ways())
