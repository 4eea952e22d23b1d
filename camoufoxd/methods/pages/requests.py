"""An open page's requests: those that failed during an action, and the list that `view` gives."""

from contextlib import suppress

from camoufox_client.wire import CamoufoxError
from camoufoxd.browser.interface import LogLine, NavigatedAway, Request, RequestLog, failure_lines
from camoufoxd.browser.page.errors import uncaught_errors
from camoufoxd.call import Call
from camoufoxd.methods.pages.page_call import PageCall
from camoufoxd.notes import pages as notes
from camoufoxd.state.open_pages import OpenPage
from camoufoxd.web.body_masking import credential_values, mask_credentials
from camoufoxd.web.credentials import without_credentials

_MAX_LISTED = 200
# A development server sends hundreds of modules, which would bury the requests for data.
_MAX_LISTED_ASSETS = 30
_MAX_MATCHES = 5
_MAX_SHOWN_BODY_CHARS = 4000
_MAX_SHOWN_LINE_CHARS = 300


async def failures_since(page: OpenPage, call: Call, since: float) -> list[LogLine]:
    """The failed requests and uncaught errors, masked but not yet cleaned."""
    tab = page.guarded_tab.tab
    log = RequestLog()
    # The steps have been done, and their answer must not be lost to this.
    with suppress(NavigatedAway, CamoufoxError):
        log = await tab.request_log()
    logged = [*failure_lines(log.requests), *await uncaught_errors(tab)]
    lines = [line for line in logged if line.at >= since]
    if not lines:
        return []
    texts = mask_credentials([line.text for line in lines], _values_to_mask(page, call, log))
    return [
        LogLine(line.kind, _cut(" ".join(text.split()), _MAX_SHOWN_LINE_CHARS))
        for line, text in zip(lines, texts, strict=True)
    ]


async def describe_requests(page_call: PageCall, find: str | None) -> tuple[str, list[str]]:
    """The list, or with `find` the matching requests and their bodies. Not yet cleaned."""
    log = await page_call.page.guarded_tab.tab.request_log()
    values = _values_to_mask(page_call.page, page_call.call, log)
    # Masked before `find` sees them, or a match would give a value away.
    lines = await page_call.workers.run(mask_credentials, list(map(_line, log.requests)), values)
    listed = list(zip(log.requests, lines, strict=True))
    remarks = [] if log.is_complete else [notes.requests_incomplete()]
    if find:
        words = find.casefold().split()
        listed = [(r, line) for r, line in listed if all(w in line.casefold() for w in words)]
    elif sum(request.is_asset for request in log.requests) > _MAX_LISTED_ASSETS:
        listed = [(r, line) for r, line in listed if r.has_failed or not r.is_asset]
        remarks.append(notes.assets_unlisted(len(lines) - len(listed)))
    most = _MAX_MATCHES if find else _MAX_LISTED
    if not listed:
        remarks.append(notes.no_requests())
    elif len(listed) > most:
        remarks.append(notes.log_cut(most, len(listed)))
    parts = []
    for request, line in listed[-most:]:
        parts.append(_cut(line, _MAX_SHOWN_LINE_CHARS) if not find else line)
        if find:
            parts += await _bodies(page_call, request, values)
    return "\n".join(parts), remarks


async def _bodies(page_call: PageCall, request: Request, values: tuple[str, ...]) -> list[str]:
    bodies = await page_call.page.guarded_tab.tab.bodies(request)
    parts = []
    for label, body in (("Sent", bodies.sent), ("Reply", bodies.received)):
        if body:
            (masked,) = await page_call.workers.run(mask_credentials, [body], values)
            parts.append(f"{label}: {_cut(masked, _MAX_SHOWN_BODY_CHARS)}")
        elif body is None and (label == "Reply" or request.method != "GET"):
            parts.append(f"{label}: (not text, or the browser does not have it)")
    return [*parts, ""]


def _line(request: Request) -> str:
    """The address comes last, where a cut costs least."""
    is_over = request.milliseconds is not None
    outcome = request.error or request.status or ("no status" if is_over else "no answer")
    time = f"{request.milliseconds:.0f} ms" if is_over else "still open"
    url = without_credentials(request.url)
    return f"{request.method or '?'} {outcome}, {time}: {url}"


def _values_to_mask(page: OpenPage, call: Call, log: RequestLog) -> tuple[str, ...]:
    secrets = call.masks.on(*call.masks.urls)
    return tuple(sorted({*secrets, *page.passwords, *credential_values(log.credentials)}))


def _cut(text: str, most: int) -> str:
    """Only after masking: a cut could split a value, which would then not be found."""
    return text if len(text) <= most else f"{text[:most]}… (cut)"
