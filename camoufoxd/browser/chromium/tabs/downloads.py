"""Files that Chromium fetches by itself, unseen by a tab's traffic, such as blobs."""

from collections.abc import Iterable
from pathlib import Path

from camoufox_client.wire import CamoufoxError
from camoufoxd.browser.chromium.devtools import BROWSER, DevTools, Params
from camoufoxd.browser.chromium.tabs.target import DevToolsTarget
from camoufoxd.content.limits import MAX_FILE_BYTES, too_large
from camoufoxd.web.file_names import attachment
from camoufoxd.web.response import Response


class BrowserDownloads:
    """Gives each download to the open page that started it, and cancels all others."""

    def __init__(self, devtools: DevTools, folder: Path) -> None:
        self._devtools = devtools
        self._folder = folder
        self._arriving: dict[str, tuple[DevToolsTarget, Response]] = {}

    async def allow(self, context: str) -> None:
        # The browser names the files, never the site.
        await self._devtools.call(
            BROWSER,
            "Browser.setDownloadBehavior",
            behavior="allowAndName",
            eventsEnabled=True,
            browserContextId=context,
            downloadPath=str(self._folder),
        )

    def on_event(
        self, name: str, params: Params, targets: Iterable[DevToolsTarget], contexts: Iterable[str]
    ) -> None:
        guid = params["guid"]
        state = params.get("state", "inProgress")
        if name == "Browser.downloadWillBegin":
            self._begin(params, targets)
        if state == "canceled" and not params.get("receivedBytes"):
            self._forget_if_taken(guid)
        if state != "inProgress":
            self._end(guid, is_whole=state == "completed")
            return
        if max(params.get("receivedBytes", 0), params.get("totalBytes", 0)) > MAX_FILE_BYTES:
            self._hand_over(guid, too_large("file", MAX_FILE_BYTES))
        if guid not in self._arriving or self._arriving[guid][0].closed_with:
            # The event does not say in which context it is.
            for context in contexts:
                self._devtools.post(
                    BROWSER, "Browser.cancelDownload", guid=guid, browserContextId=context
                )

    def _begin(self, params: Params, targets: Iterable[DevToolsTarget]) -> None:
        frame = params["frameId"]
        url = params["url"]
        for target in targets:
            is_its_frame = frame == target.id or frame in target.frame_sessions
            if is_its_frame and target.purpose == "page" and not target.traffic.is_downloading:
                target.traffic.is_downloading = True
                # A blob has no address but that of the page which made it.
                url = url if url.startswith(("http://", "https://")) else target.url
                named = Response(url, None, attachment(params["suggestedFilename"]), b"")
                self._arriving[params["guid"]] = target, named

    def _forget_if_taken(self, guid: str) -> None:
        """The tab's traffic took this file on its way in, which the browser calls a failure."""
        if guid in self._arriving:
            traffic = self._arriving[guid][0].traffic
            if (traffic.status or 0) < 400:
                del self._arriving[guid]
                traffic.is_downloading = False

    def _end(self, guid: str, *, is_whole: bool) -> None:
        file = self._folder / guid
        outcome: Response | CamoufoxError
        outcome = CamoufoxError("navigation_failed", "The download broke off. Try again.")
        if is_whole and guid in self._arriving and file.is_file():
            if file.stat().st_size > MAX_FILE_BYTES:
                outcome = too_large("file", MAX_FILE_BYTES)
            else:
                outcome = self._arriving[guid][1]
                outcome.body = file.read_bytes()
        self._hand_over(guid, outcome)
        file.unlink(missing_ok=True)

    def _hand_over(self, guid: str, outcome: Response | CamoufoxError) -> None:
        if guid in self._arriving:
            traffic = self._arriving.pop(guid)[0].traffic
            traffic.outcome = outcome
            traffic.is_downloading = False
