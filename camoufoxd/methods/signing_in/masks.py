"""Which values a call's answer must not show.

A value that could be an ordinary word is masked only where it is used. Masking it on other sites
would garble their pages, and the gaps would give it away.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any

from camoufox_client.wire import CamoufoxError
from camoufoxd.state.open_pages import OpenPage, OpenPages
from camoufoxd.state.secrets import Secrets
from camoufoxd.state.sessions import Sessions
from camoufoxd.web.credentials import Sites, SiteSettings, basic_token, login_in, settings_for
from camoufoxd.web.masking import Masks, is_distinctive
from camoufoxd.web.sites import site_of
from camoufoxd.web.urls import parse

# A header's value is masked from the first length on its own host, and from the second anywhere.
_SHORTEST_HEADER = 4
_DISTINCTIVE_HEADER = 16
# Their values are a vocabulary that any page may use.
_PUBLIC_HEADERS = ("accept", "content-type", "user-agent", "referer", "origin")


def masks_for(
    given: Any, sites: Sites, pages: OpenPages, sessions: Sessions, stored: Secrets
) -> Masks:
    """`given` are a call's arguments, already checked."""
    steps = [given, *(given.get("steps") or ())]
    gone_to = [step.get("text") for step in steps if step.get("action") == "goto"]
    urls = list(_urls([given.get("url"), given.get("site"), *(given.get("urls") or ()), *gone_to]))
    hidden: set[str] = set()
    session = given.get("session")
    page = pages.named_in(given)
    if page:
        hidden |= page.hidden
        session = page.session
        urls.append(page.url)
    for url in urls:
        if login := login_in(url):
            user, password = login
            # With no password, the user is a token.
            hidden |= {(password or user).decode(errors="replace"), basic_token(login)}
            if not session:
                sessions.shared.signed_in.add(site_of(url))
    typed = [step.get("secret") for step in steps]
    secrets = stored.by_name.values()
    hidden |= {each.value for each in secrets if is_distinctive(each.value) or each.name in typed}
    for settings in sites.values():
        hidden |= _header_values(settings, _DISTINCTIVE_HEADER)
    return Masks(frozenset(hidden), partial(_used_at, stored, sites, page), tuple(urls))


def _used_at(stored: Secrets, sites: Sites, page: OpenPage | None, url: str) -> set[str]:
    """Looks at the secrets anew each time, since one may be set while a long `gather` runs."""
    secrets = list(stored.by_name.values())
    values = {value for each in secrets for value in each.masked_at(url)}
    if page:
        # It gains a one-time code while the call runs.
        values |= page.hidden
    if settings := settings_for(sites, url):
        values |= _header_values(settings, _SHORTEST_HEADER)
    return values


def _urls(written: list[str | None]) -> Iterator[str]:
    for each in filter(None, written):
        with suppress(CamoufoxError):
            yield parse(each).url


def _header_values(settings: SiteSettings, shortest: int) -> set[str]:
    values = set()
    for name, value in settings.headers.items():
        if not name.lower().startswith(_PUBLIC_HEADERS):
            # A token is echoed without its "Bearer" too.
            values |= {value, value.strip().partition(" ")[2]}
    return {value for value in values if len(value) >= shortest}
