"""The `download` method: by plain HTTP straight to the disk, or else through the browser."""

from math import inf

import trio

from camoufox_client.params import DownloadParams
from camoufox_client.wire import CamoufoxError, Download
from camoufoxd.browser.failures import require_success
from camoufoxd.browser.interface import NoBrowser
from camoufoxd.call import Call
from camoufoxd.content.limits import MAX_FILE_BYTES
from camoufoxd.loading.browser_files import file_by_browser
from camoufoxd.loading.plain_client import is_refusal
from camoufoxd.loading.web_client import WebClient
from camoufoxd.methods.saving import HEAD_BYTES, answer_for, save
from camoufoxd.state.downloads import Downloads
from camoufoxd.web.file_names import name_of
from camoufoxd.web.urls import Destination, parse
from camoufoxd.workers.pool import Workers

# A large file may take long, but each piece of this size must come within the call's time.
_PIECE_BYTES = 256 * 1024
_PROGRESS_SECONDS = 0.5


async def download(
    call: Call,
    params: DownloadParams,
    *,
    web_client: WebClient,
    workers: Workers,
    downloads: Downloads,
) -> Download:
    destination = parse(params.url)
    session = params.session or ""
    call.policy.check(destination.host, destination.port)
    if not call.config.allows_plain_http:
        return await _by_browser(web_client, workers, downloads, call, destination, session)
    began = trio.Event()
    try:
        return await _by_http(web_client, downloads, call, destination, session, began)
    except CamoufoxError as error:
        # Some sites hand files only to a browser. One that broke off midway is not such a site.
        if began.is_set() or not is_refusal(error):
            raise
        try:
            return await _by_browser(web_client, workers, downloads, call, destination, session)
        except NoBrowser:
            raise error from None


async def _by_http(
    web_client: WebClient,
    downloads: Downloads,
    call: Call,
    destination: Destination,
    session: str,
    began: trio.Event,
) -> Download:
    call.progress("Fetching the file")
    with call.time_limit() as limit:
        async with web_client.stream(call, destination.url, session=session) as streamed:
            response = streamed.head
            require_success(response)
            began.set()
            await streamed.keep_own_compression()
            head = b""
            pieces = 0
            reported_at = -inf
            async with downloads.saving(name_of(response), streamed.length, session) as saving:
                while chunk := await streamed.read():
                    await saving.write(chunk)
                    head += chunk[: HEAD_BYTES - len(head)]
                    if saving.size // _PIECE_BYTES > pieces:
                        pieces = saving.size // _PIECE_BYTES
                        limit.relative_deadline = call.timeout
                    if trio.current_time() - reported_at >= _PROGRESS_SECONDS:
                        reported_at = trio.current_time()
                        call.progress(_progress(saving.size, streamed.length))
    return answer_for(call, response, saving, head, "http")


async def _by_browser(
    web_client: WebClient,
    workers: Workers,
    downloads: Downloads,
    call: Call,
    destination: Destination,
    session: str,
) -> Download:
    try:
        with call.time_limit() as limit:
            call = await web_client.prepare_browser(call, destination, limit)
            raw = await file_by_browser(web_client, workers, call, destination, session)
    except CamoufoxError as error:
        if error.code != "too_large":
            raise
        raise CamoufoxError(
            "too_large",
            f"The file is larger than the {MAX_FILE_BYTES >> 20} MB that can be saved through a "
            "browser, so nothing was saved. Fetch it with another tool.",
        ) from None
    require_success(raw.response)
    answer = await save(downloads, call, raw, session)
    answer.notes += raw.notes
    return answer


def _progress(size: int, length: int | None) -> str:
    if not length:
        return f"Downloaded {size / 2**20:.1f} MB"
    return f"Downloaded {size / 2**20:.1f} of {length / 2**20:.1f} MB ({size / length:.0%})"
