"""The records that a read asked for, sliced between lines."""

import re

from camoufox_client.params import ReadParams
from camoufox_client.wire import CamoufoxError, Page
from camoufoxd.call import Call
from camoufoxd.content.document import View
from camoufoxd.content.records import lines
from camoufoxd.content.views.slices import fits
from camoufoxd.methods import answers
from camoufoxd.methods.reading.view import add_links
from camoufoxd.notes import records as notes
from camoufoxd.state.loaded_page import LoadedPage
from camoufoxd.workers.pool import Workers

# No CSS selector looks like this.
_GROUP = re.compile(r"(?:table|list) \d+")


def group_named(params: ReadParams) -> str | None:
    """The table or list that `target` names, where it is not a selector."""
    name = " ".join((params.target or "").lower().split())
    return name if params.format == "records" and _GROUP.fullmatch(name) else None


async def read_records(
    workers: Workers, call: Call, stored: LoadedPage, view: View, params: ReadParams
) -> Page:
    page = answers.frame(stored, view)
    text = view.text
    with call.time_limit():
        if (group := group_named(params)) and not (
            text := await workers.run(lines.of_group, text, group)
        ):
            raise CamoufoxError(
                "extraction_empty",
                f"There is no {group} here. Read without `target`: each record's `@from` names "
                "its table or list.",
            )
        if not text:
            page.notes.append(notes.no_records())
        elif params.find:
            total = text.count("\n")
            text = await workers.run(lines.matching, text, params.find)
            page.notes.append(notes.records_matching(text.count("\n"), total))
    page.total_chars = len(text)
    _add_lines(page, text, params, call)
    if params.links:
        add_links(page, stored, params, call)
    return page


def _add_lines(page: Page, text: str, params: ReadParams, call: Call) -> None:
    """An offset inside a record means its start."""
    limit = answers.char_limit(params, call.config)
    start = params.offset or 0
    if start < len(text):
        start = text.rfind("\n", 0, start) + 1
    piece = answers.cut(text, params, call.config, start)
    piece = piece[: piece.rfind("\n") + 1]
    end = start + len(piece)
    if not piece and start < len(text):
        end = text.index("\n", start) + 1
        cut = lines.shortened(text[start:end], lambda line: fits(line, limit, params.max_bytes))
        if cut is None:
            raise CamoufoxError(
                "too_large",
                f"The record at offset {start} has {end - start} characters, and does not fit even "
                f"when shortened. Raise maxChars or maxBytes, or skip it with offset {end}.",
            )
        piece = cut
        page.truncated = True
        page.notes.append(notes.record_cut(end - start, call.config.read.max_chars_ceiling))
    page.text = piece
    answers.describe_slice(page, text, start, end, params, call.config)
