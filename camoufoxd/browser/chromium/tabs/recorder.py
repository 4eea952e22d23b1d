"""Records an open page's requests, from DevTools' Network events."""

import time

from cachetools import LRUCache
from msgspec import Struct

from camoufoxd.browser.chromium.devtools import Params
from camoufoxd.browser.interface import MAX_BODY_CHARS, Request, RequestLog
from camoufoxd.web.response import header_dict

_MAX_REQUESTS = 1000
_MAX_CREDENTIALS = 300
_MAX_URL_CHARS = 2000
_NOT_ASSETS = ("Document", "Fetch", "XHR", "EventSource", "Ping")


class Record(Struct):
    request: Request
    session: str
    began: float
    sent: str | None
    # Only an error's reply is kept here. The browser keeps the others.
    received: str | None = None


class Recorder:
    def __init__(self) -> None:
        self.records: dict[str, Record] = {}
        self._count = 0
        # The index of the first record of the present document.
        self._document_start = 0
        self._credentials: LRUCache[str, None] = LRUCache(_MAX_CREDENTIALS)

    def clear(self) -> None:
        self.records.clear()

    def log(self) -> RequestLog:
        return RequestLog([each.request for each in self.records.values()], list(self._credentials))

    def of_present_document(self) -> list[Request]:
        return self.log().requests[self._document_start - self._count :]

    def on_event(self, session: str, name: str, params: Params, *, is_navigation: bool) -> None:
        record = self.records.get(params.get("requestId", ""))
        if name.endswith("ExtraInfo"):
            self._note_credentials(header_dict(params.get("headers", {}).items()))
        elif name == "Network.requestWillBeSent":
            if record and "redirectResponse" in params:
                _answer(record, params["redirectResponse"]["status"])
                _end(record, params)
                # The next request has the same id.
                del self.records[record.request.id]
                record.request.id = f"redirect {self._count}"
                self.records[record.request.id] = record
            if is_navigation:
                self._document_start = self._count
            self._begin(session, params)
        elif record and name == "Network.responseReceived":
            _answer(record, params["response"]["status"])
            # Pages leave an error's body unread, and its end may then never be reported.
            if record.request.has_failed:
                _end(record, params)
        elif record and name in ("Network.loadingFinished", "Network.loadingFailed"):
            if "errorText" in params and not params.get("canceled") and not record.request.status:
                _answer(record, None)
                record.request.error = params["errorText"]
            _end(record, params)

    def keep_reply(self, request_id: str, body: bytes) -> None:
        if record := self.records.get(request_id):
            record.received = body.decode(errors="replace")[:MAX_BODY_CHARS]

    def _begin(self, session: str, params: Params) -> None:
        sent = params["request"]
        # The browser asks for the icon by itself.
        is_icon = params.get("type") == "Other" and sent["url"].endswith("/favicon.ico")
        # A worker's script has no loader, and its answer is reported to the worker alone.
        is_unseen = params.get("loaderId") == "" or params.get("type") == "Preflight"
        if is_icon or is_unseen or not sent["url"].startswith("http"):
            return
        request = Request(
            id=params["requestId"],
            method=sent["method"],
            url=sent["url"][:_MAX_URL_CHARS],
            is_asset=params.get("type") not in _NOT_ASSETS,
        )
        body = sent.get("postData", "")[:MAX_BODY_CHARS]
        is_withheld = sent.get("hasPostData") and not body
        self.records[request.id] = Record(
            request, session, params["timestamp"], None if is_withheld else body
        )
        self._count += 1
        if len(self.records) > _MAX_REQUESTS:
            del self.records[next(iter(self.records))]

    def _note_credentials(self, headers: dict[str, str]) -> None:
        cookies = headers.get("cookie", "").split(";")
        cookies += [line.partition(";")[0] for line in headers.get("set-cookie", "").split("\n")]
        for value in filter(None, [*cookies, headers.get("authorization")]):
            self._credentials[value] = None


def _answer(record: Record, status: int | None) -> None:
    record.request.status = status
    record.request.answered_at = time.time() * 1000


def _end(record: Record, event: Params) -> None:
    record.request.milliseconds = max(event["timestamp"] - record.began, 0) * 1000
