"""Saves a response in the downloads folder, and builds the answer that says where."""

import re

from camoufox_client.wire import Download, Page
from camoufoxd.browser.raw_page import RawPage
from camoufoxd.call import Call
from camoufoxd.loading.converting import cleaner_for
from camoufoxd.notes import files as notes
from camoufoxd.state.downloads import Downloads, Saving
from camoufoxd.web.decompression import GZIP_MAGIC
from camoufoxd.web.file_names import name_of, own_compression, type_of
from camoufoxd.web.response import Response

# Enough to tell a file's type by.
HEAD_BYTES = 8192


async def save_into(
    answer: Page, downloads: Downloads, call: Call, raw: RawPage, session: str
) -> None:
    """Saves the file that an action led to, and says in `answer` where."""
    saved = await save(downloads, call, raw, session)
    answer.saved_to = saved.saved_to
    answer.size = saved.size
    answer.content_type = saved.content_type
    answer.notes += saved.notes


async def save(downloads: Downloads, call: Call, raw: RawPage, session: str) -> Download:
    response = raw.response
    given = name = name_of(response)
    # Chromium undoes every Content-Encoding, even one that names the file's own compression.
    if own_compression(response) == "gzip" and not response.body.startswith(GZIP_MAGIC):
        name = re.sub(r"(?i)\.gz$", "", re.sub(r"(?i)\.tgz$", ".tar", name))
    async with downloads.saving(name, len(response.body), session) as saving:
        await saving.write(response.body)
    answer = answer_for(call, response, saving, response.body[:HEAD_BYTES], raw.served_by)
    if name != given:
        answer.notes.append(notes.arrived_unpacked())
    return answer


def answer_for(
    call: Call, response: Response, saving: Saving, head: bytes, served_by: str
) -> Download:
    answer = Download(
        url=cleaner_for(call).clean(response.url or "", code=True),
        saved_to=str(saving.path),
        size=saving.size,
        content_type=type_of(response, saving.path.name, head),
        served_by=served_by,
    )
    if answer.content_type == "text/html":
        answer.notes.append(notes.saved_a_page())
    if saving.evicted:
        answer.notes.append(notes.old_downloads_removed(saving.evicted))
    return answer
