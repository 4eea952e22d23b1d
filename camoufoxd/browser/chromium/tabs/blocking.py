"""Which requests a read does without: beacons, media, font sheets, ads and trackers."""

import re

from camoufoxd.browser.chromium.devtools import Params
from camoufoxd.browser.chromium.trackers.blocklist import Blocklist
from camoufoxd.web.urls import host_of

MEDIA = ("Image", "Media", "Font")
_MAX_HOSTS = 2000
# These services' style sheets only name fonts, yet hold up a page's scripts. Those for the icon
# fonts of the Material family have other rules too.
_FONT_SHEET = re.compile(r"https?://fonts\.(googleapis\.com|bunny\.net)/css2?\?(?!.*Material)")
_EMPTY_SHEET: Params = {
    "responseCode": 200,
    "responseHeaders": [
        {"name": "Content-Type", "value": "text/css"},
        {"name": "Access-Control-Allow-Origin", "value": "*"},
    ],
    "body": "",
}


class Blocking:
    def __init__(self, *, block_media: bool, blocklist: Blocklist | None) -> None:
        self._block_media = block_media
        self._blocklist = blocklist
        # The hosts of the ads and trackers that were blocked.
        self.trackers: set[str] = set()

    def allow_trackers(self) -> None:
        self._blocklist = None
        self.trackers.clear()

    def reply_to(self, url: str, kind: str, page_url: str) -> tuple[str, Params] | None:
        """The DevTools command that stands in for the site's answer. None lets the request go."""
        # A beacon would outlive its tab, and hold a connection for as long as the site likes.
        if kind == "Ping" or (self._block_media and kind in MEDIA):
            return "Fetch.failRequest", {"errorReason": "BlockedByClient"}
        if self._block_media and kind == "Stylesheet" and _FONT_SHEET.match(url):
            return "Fetch.fulfillRequest", _EMPTY_SHEET
        if self._blocklist and page_url and self._blocklist.blocks(url, page_url):
            if len(self.trackers) < _MAX_HOSTS:
                self.trackers.add(host_of(url))
            # Any other reason would start a process to show an error page in a frame.
            return "Fetch.failRequest", {"errorReason": "Aborted"}
        return None
