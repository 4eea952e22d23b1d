"""The sites whose cookies in the shared session are only those that they give to any visitor.

A page that was loaded with cookies may be someone's own, so it is normally kept off the disk. But a
crawl that starts with no cookies and only follows public links cannot have signed in.
"""

from collections.abc import Callable, Iterable

from camoufoxd.state.session import Session
from camoufoxd.web.sites import site_of, site_of_host


class CrawlCookies:
    def __init__(self) -> None:
        self._sites: set[str] = set()
        # An open page or a login window may reach any site at any time.
        self.is_session_interactive: Callable[[], bool] = lambda: False

    def begin_crawl(self, session: Session, url: str) -> None:
        if self.is_session_interactive():
            return
        site = site_of(url)
        domains = {cookie["domain"].removeprefix(".") for cookie in session.cookies.values()}
        if site not in (*map(site_of, session.storage.origins), *map(site_of_host, domains)):
            self._sites.add(site)

    def account_for(self, urls: Iterable[str]) -> bool:
        """Whether all that the session holds for these addresses came from crawls."""
        return all(self._sites and site_of(url) in self._sites for url in urls)

    def forget(self, urls: Iterable[str]) -> None:
        """For the addresses of a load that may have signed in."""
        if self._sites:
            self._sites -= set(map(site_of, urls))

    def clear(self) -> None:
        self._sites.clear()
