"""Everything that is kept of the web in memory, for the calls that make it out of date."""

from collections.abc import Callable, Set
from dataclasses import dataclass

from camoufoxd.crawl.kept_jobs import KeptJobs
from camoufoxd.crawl.site_files import SiteFiles
from camoufoxd.loading.crawl_cookies import CrawlCookies
from camoufoxd.loading.repository import PageRepository
from camoufoxd.loading.source import PageSource
from camoufoxd.search.searcher import Searcher
from camoufoxd.state.cache import Cache


@dataclass
class Caches:
    cache: Cache
    repository: PageRepository
    source: PageSource
    site_files: SiteFiles
    searcher: Searcher
    kept_jobs: KeptJobs
    crawl_cookies: CrawlCookies

    def invalidate(self, session: str, sites: Set[str] | None) -> None:
        """Drops a session's copies from those sites, or from all, which may have changed for it."""
        self.source.invalidate(session, sites)
        self.site_files.invalidate(session, sites)
        self.kept_jobs.invalidate(session, sites)
        if not session:
            self.crawl_cookies.clear()

    async def erase(self, matches: Callable[[str], bool]) -> int | None:
        """Removes all that came from those addresses, in every session and from the disk too."""
        self.source.loads.disown(lambda key: matches(key.page.address))
        self.site_files.erase(matches)
        self.kept_jobs.erase(matches)
        return await self.repository.erase(matches)

    def clear(self) -> int:
        """Also drops whatever is on its way in. Returns how many entries the cache had."""
        for loads in (self.source.loads, self.site_files.loads, self.searcher.loads):
            loads.disown(lambda key: True)
        self.kept_jobs.clear()
        self.repository.drop_comparisons(lambda key: True)
        return self.cache.drop(object, lambda key: True)
