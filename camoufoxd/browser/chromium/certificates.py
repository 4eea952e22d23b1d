"""What Chromium accepts beyond its own store: the user's authorities, and `insecureTls` hosts."""

import os
import re
from contextlib import suppress
from pathlib import Path

import trio

from camoufoxd.browser.chromium.devtools import BROWSER, DevTools, Params
from camoufoxd.browser.failures import navigation_failure
from camoufoxd.guard.guard import Guard
from camoufoxd.web.credentials import Sites, settings_for
from camoufoxd.web.urls import endpoint

_PEM = re.compile(r"-----BEGIN CERTIFICATE-----([A-Za-z0-9+/=\s]+)-----END")
# The names under which OpenSSL looks for an authority in a folder.
_HASHED_NAME = "[0-9a-f]" * 8 + ".[0-9]*"


def preferences() -> Params:
    """Adds the authorities of SSL_CERT_FILE and SSL_CERT_DIR, which Chromium does not read.

    This is the preference behind the CACertificates policy, so names and dates are still checked.
    """
    files = [Path(os.environ.get("SSL_CERT_FILE", ""))]
    for folder in filter(None, os.environ.get("SSL_CERT_DIR", "").split(os.pathsep)):
        files += Path(folder).glob(_HASHED_NAME)
    found = set()
    for file in files:
        # OpenSSL too passes over what it cannot read.
        with suppress(OSError):
            found |= {"".join(body.split()) for body in _PEM.findall(file.read_text("latin-1"))}
    return {"certificates": {"ca_certificates": sorted(found)}} if found else {}


async def intercept_errors(devtools: DevTools, sites: Sites) -> None:
    """Uses a deprecated command, since its successor accepts every host's bad certificate."""
    if any(site.insecure_tls for site in sites.values()):
        await devtools.call(BROWSER, "Security.enable")
        await devtools.call(BROWSER, "Security.setOverrideCertificateErrors", override=True)


def answer_error(devtools: DevTools, guard: Guard, sites: Sites, error: Params) -> None:
    url = error["requestURL"].replace("wss:", "https:", 1)
    site = settings_for(sites, url)
    action = "continue" if site and site.insecure_tls else "cancel"
    if action == "cancel" and (place := endpoint(url)):
        # The tab will hear only that its request was aborted.
        failure = navigation_failure(error["errorType"], url, guard, trio.current_time())
        guard.record_failure(*place, failure)
    devtools.post(
        BROWSER, "Security.handleCertificateError", eventId=error["eventId"], action=action
    )
