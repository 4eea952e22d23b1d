"""Accepts a bad certificate from the hosts that have `insecureTls`, and from no other."""

import trio

from camoufoxd.browser.chromium.devtools import BROWSER, DevTools, Params
from camoufoxd.browser.failures import navigation_failure
from camoufoxd.guard.guard import Guard
from camoufoxd.web.credentials import Sites, settings_for
from camoufoxd.web.urls import endpoint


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
