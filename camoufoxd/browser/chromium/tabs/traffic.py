"""Follows a tab's requests. It lets each go on or not, and takes over files."""

from base64 import b64decode
from collections.abc import Callable
from contextlib import suppress
from functools import partial

import trio

from camoufox_client.wire import CamoufoxError
from camoufoxd.browser.chromium.devtools import DevTools, DevToolsError, Params
from camoufoxd.browser.chromium.tabs.admission import Admission
from camoufoxd.browser.chromium.tabs.blocking import MEDIA, Blocking
from camoufoxd.browser.chromium.tabs.credentials import Credentials
from camoufoxd.browser.chromium.tabs.pending import Pending
from camoufoxd.browser.chromium.tabs.recorder import Recorder
from camoufoxd.browser.interface import TabPurpose
from camoufoxd.content.limits import MAX_FILE_BYTES, MAX_HTML_BYTES, too_large
from camoufoxd.guard.guard import Guard
from camoufoxd.guard.policy import outside_sites
from camoufoxd.guard.session_access import SessionAccess
from camoufoxd.web.response import Response, header_dict, is_html
from camoufoxd.web.urls import endpoint

_MAX_REMEMBERED = 2000
_MAX_ERROR_BYTES = 2**20
_SHOWN_TYPES = ("image/", "text/plain", "text/xml", "video/", "application/json", "application/xml")


# Pause every request, for `Admission`, and also a document's response, which may be a file.
INTERCEPTION: Params = {
    "patterns": [{"urlPattern": "*"}, {"resourceType": "Document", "requestStage": "Response"}],
    "handleAuthRequests": True,
}
# On an open page also the responses with data, so that an error's body can be kept.
OPEN_PAGE_INTERCEPTION: Params = INTERCEPTION | {
    "patterns": [
        *INTERCEPTION["patterns"],
        *({"resourceType": kind, "requestStage": "Response"} for kind in ("Fetch", "XHR")),
    ]
}
# What a limited session's pages may load from other hosts.
_ASSETS = (*MEDIA, "Script", "Stylesheet", "TextTrack")


class Traffic:
    """One read's or one open page's requests, from DevTools' Network and Fetch events."""

    def __init__(
        self,
        devtools: DevTools,
        nursery: trio.Nursery,
        guard: Guard,
        access: SessionAccess | None,
        main_frame: str,
        purpose: TabPurpose = "read",
    ) -> None:
        self._devtools = devtools
        self._nursery = nursery
        self._access = access
        # The hosts that the session's limits have kept this document from.
        self.refused_hosts: set[str] = set()
        self._main_frame = main_frame
        self._takes_files = purpose != "picture"
        self._is_open_page = purpose == "page"
        # Only a read has it.
        self.blocking: Blocking | None = None
        self.admission = Admission(guard, nursery, main_frame)
        self.credentials = Credentials()
        self.pending = Pending()
        self._document_request = ""
        self.document_bytes = 0
        self.requested: list[str] = []
        # The hosts that were sent cookies or authorization, as URLs.
        self.identified_to: set[str] = set()
        self.recorder = Recorder()
        # Of the latest navigation.
        self.hops: list[str] = []
        self.status: int | None = None
        self.headers: dict[str, str] = {}
        self.error = ""
        self.outcome: Response | CamoufoxError | None = None
        self.takes_untyped = self.is_downloading = False
        self.was_interrupted = False

    def on_event(self, session: str, name: str, params: Params) -> None:
        request = params.get("requestId", "")
        # A worker's script has no loader, and ends in the worker's own session, out of our sight.
        if params.get("loaderId") != "":
            self.pending.on_event(name, params)
            self.admission.on_event(name, params)
        if self._is_open_page:
            self.recorder.on_event(session, name, params, is_navigation=self._is_navigation(params))
        if name == "Fetch.requestPaused":
            # A worker's request, or one that the browser's cache answers, has no other event.
            if params["resourceType"] not in MEDIA:
                self._note_identity(params["request"]["headers"], params["request"]["url"])
            frame = params.get("frameId")
            is_top = params["resourceType"] == "Document" and frame == self._main_frame
            if "responseStatusCode" in params or "responseErrorReason" in params:
                self._on_response_paused(session, params, is_top)
            else:
                self._on_request_paused(session, params, is_top)
        elif name == "Fetch.authRequired":
            # The 401 page is the answer; a login prompt would wait for ever.
            self._devtools.post(
                session,
                "Fetch.continueWithAuth",
                requestId=request,
                authChallengeResponse={"response": "CancelAuth"},
            )
        elif name == "Network.requestWillBeSent":
            self._on_request(request, params)
        elif name == "Network.requestWillBeSentExtraInfo":
            # Only this event has the headers as they went out.
            self._note_identity(params["headers"])
        elif name == "Network.webSocketCreated":
            self._remember(params["url"])
            # Chromium does not report a WebSocket's cookies, so it may have had some.
            self.identified_to.add(params["url"].replace("ws", "http", 1))
        elif name == "Network.responseReceived" and request == self._document_request:
            self.status = params["response"]["status"]
        elif name == "Network.dataReceived" and request == self._document_request:
            self.document_bytes += params["dataLength"]
            if self.document_bytes > MAX_HTML_BYTES:
                self.outcome = too_large("page", MAX_HTML_BYTES)
                self._devtools.post(session, "Page.stopLoading")
        elif name in ("Network.loadingFinished", "Network.loadingFailed"):
            self.was_interrupted |= "ERR_NETWORK_CHANGED" in params.get("errorText", "")
            if request == self._document_request:
                self.error = params.get("errorText", "")

    def _note_identity(self, headers: dict[str, str], url: str = "") -> None:
        sent = header_dict(headers.items())
        if "cookie" in sent or "authorization" in sent:
            self.identified_to.add(url or f"https://{sent.get(':authority') or sent.get('host')}")

    def _is_navigation(self, params: Params) -> bool:
        return params.get("type") == "Document" and params.get("frameId") == self._main_frame

    def _on_request(self, request: str, params: Params) -> None:
        url = params["request"]["url"]
        if self._is_navigation(params):
            if self._access and not self._access.admit(url, is_asset=False):
                # The tab stays where it is.
                return
            self.refused_hosts.clear()
            self._document_request = request
            self.document_bytes = 0
            # An open page starts a new list, or one refused address would fail every later call.
            continues_chain = not self._is_open_page or "redirectResponse" in params
            self.hops = [*self.hops[-40:], url] if continues_chain else [url]
        else:
            self._remember(url)

    def _remember(self, url: str) -> None:
        if len(self.requested) < _MAX_REMEMBERED and url.startswith(("http", "ws")):
            self.requested.append(url[:500])

    def _answer(self, session: str, paused: Params, command: str, **params: object) -> None:
        self._devtools.post(session, command, requestId=paused["requestId"], **params)

    def _on_request_paused(self, session: str, paused: Params, is_top: bool) -> None:
        answer = partial(self._answer, session, paused)
        request = paused["request"]
        kind = paused["resourceType"]
        # The page's icon has no type of its own.
        if kind == "Other" and request["headers"].get("Accept", "").startswith("image/"):
            kind = "Image"
        if self.blocking and not is_top:
            page_url = self.hops[-1] if self.hops else ""
            if reply := self.blocking.reply_to(request["url"], kind, page_url):
                command, params = reply
                return answer(command, **params)
        if not self.is_within_limits(request, kind, is_top):
            # Any other reason would replace the page by an error page.
            reason = "Aborted" if is_top else "BlockedByClient"
            return answer("Fetch.failRequest", errorReason=reason)
        resume = partial(answer, "Fetch.continueRequest")
        added = self.credentials.headers_for(paused, self._main_frame)
        if is_top or added:
            # As on a reload: a page that we report as fresh must not be the browser's copy.
            headers = {"Cache-Control": "max-age=0"} if is_top else {}
            for name, value in request["headers"].items():
                headers[name.title() if name.title() in added else name] = value
            listed = [{"name": name, "value": value} for name, value in (headers | added).items()]
            resume = partial(resume, headers=listed)
        refuse = partial(answer, "Fetch.failRequest", errorReason="BlockedByClient")
        return self.admission.admit(paused, resume, refuse)

    def _on_response_paused(self, session: str, paused: Params, is_top: bool) -> None:
        resume = partial(self._answer, session, paused, "Fetch.continueRequest")
        if paused["resourceType"] in ("Fetch", "XHR") and _is_short_error(paused):
            return self._nursery.start_soon(self._keep_error_body, session, paused, resume)
        if not is_top or "responseErrorReason" in paused:
            return resume()
        self.status = paused["responseStatusCode"]
        self.headers = _response_headers(paused)
        is_file = self._is_file(paused["responseStatusCode"], self.headers)
        limit = MAX_FILE_BYTES if is_file else MAX_HTML_BYTES
        length = self.headers.get("content-length", "")
        if length.isdecimal() and float(length) > limit:
            self.outcome = too_large("file" if is_file else "page", limit)
            return self._answer(session, paused, "Fetch.failRequest", errorReason="Aborted")
        if is_file:
            self.is_downloading = True
            return self._nursery.start_soon(self._take, session, paused, self.headers)
        return resume()

    def is_within_limits(self, request: Params, kind: str, is_top: bool) -> bool:
        """Also records a refusal, for the answer."""
        is_asset = kind in _ASSETS and request["method"] == "GET"
        if not self._access or self._access.admit(request["url"], is_asset=is_asset):
            return True
        host, port = endpoint(request["url"]) or ("", 0)
        if is_top:
            self.outcome = outside_sites(host, port)
            # It may be that of a redirect.
            self.status = None
        elif len(self.refused_hosts) < _MAX_REMEMBERED:
            self.refused_hosts.add(host)
        return False

    async def _keep_error_body(
        self, session: str, paused: Params, resume: Callable[[], None]
    ) -> None:
        """Pages often leave it unread, and the browser then has no `no-store` one to give."""
        with suppress(DevToolsError, CamoufoxError):
            got = await self._devtools.call(
                session, "Fetch.getResponseBody", requestId=paused["requestId"]
            )
            body = b64decode(got["body"]) if got["base64Encoded"] else got["body"].encode()
            self.recorder.keep_reply(paused.get("networkId", ""), body)
        resume()

    def _is_file(self, status: int, headers: dict[str, str]) -> bool:
        if 300 <= status < 400 and "location" in headers:
            return False
        if headers.get("content-disposition", "").lower().startswith("attachment"):
            return True
        kind = headers.get("content-type")
        if kind and not self._takes_files and kind.startswith(_SHOWN_TYPES):
            return False
        return not is_html(kind) if kind else self.takes_untyped

    async def _take(self, session: str, paused: Params, headers: dict[str, str]) -> None:
        """Reads the body from the browser's own request: one load, with its cookies."""
        call = self._devtools.call
        request = paused["requestId"]
        body = bytearray()
        try:
            taken = await call(session, "Fetch.takeResponseBodyAsStream", requestId=request)
            while len(body) <= MAX_FILE_BYTES:
                read = await call(session, "IO.read", handle=taken["stream"], size=1 << 20)
                body += b64decode(read["data"]) if read["base64Encoded"] else read["data"].encode()
                if read["eof"]:
                    url = paused["request"]["url"]
                    status = paused["responseStatusCode"]
                    self.outcome = Response(url, status, headers, bytes(body), self.hops)
                    break
            else:
                self.outcome = too_large("file", MAX_FILE_BYTES)
            self._devtools.post(session, "IO.close", handle=taken["stream"])
        except (DevToolsError, CamoufoxError):
            self.outcome = CamoufoxError("navigation_failed", "The download broke off. Try again.")
        self.is_downloading = False
        self._devtools.post(session, "Fetch.failRequest", requestId=request, errorReason="Aborted")


def _response_headers(paused: Params) -> dict[str, str]:
    return header_dict((each["name"], each["value"]) for each in paused.get("responseHeaders", []))


def _is_short_error(paused: Params) -> bool:
    if paused.get("responseStatusCode", 0) < 400:
        return False
    headers = _response_headers(paused)
    if (length := headers.get("content-length", "")).isdecimal():
        return float(length) <= _MAX_ERROR_BYTES
    # Any other kind may be a stream that never ends.
    return headers.get("content-type", "").startswith(("application/json", "application/problem"))
