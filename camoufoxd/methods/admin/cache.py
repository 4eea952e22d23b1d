"""The `cache.list` and `cache.clear` methods."""

import time
from collections import defaultdict

from camoufox_client.control import StoredSite, StoredSites
from camoufox_client.declaring import Params
from camoufox_client.prose import counted
from camoufox_client.wire import Result
from camoufoxd.config.settings import Configure
from camoufoxd.loading.repository import PageRepository
from camoufoxd.methods.caches import Caches
from camoufoxd.state.store.reader import Listed
from camoufoxd.state.store.store import Store
from camoufoxd.web.urls import host_of, parse


class ClearParams(Params):
    # A host, or any address on it.
    site: str | None = None


async def list_sites(
    _: Params, *, configure: Configure, repository: PageRepository, store: Store
) -> StoredSites:
    await configure()
    by_site: dict[str, list[Listed]] = defaultdict(list)
    for each in await repository.listing():
        by_site[_listed_host(each.key.address)].append(each)
    result = StoredSites()
    for site, copies in by_site.items():
        ages = [round(abs(time.time() - each.loaded_at) * 1000) for each in copies]
        result.sites.append(
            StoredSite(
                site=site,
                pages=len({each.key.address for each in copies}),
                bytes=sum(each.size for each in copies),
                newest_ms=min(ages),
                oldest_ms=max(ages),
            )
        )
    result.sites.sort(key=lambda each: -each.bytes)
    if not result.sites:
        result.notes.append(
            "No page is stored." if store.is_on else "The store is off (store.enabled)."
        )
    result.notes += store.trouble
    return result


async def clear(
    params: ClearParams, *, configure: Configure, caches: Caches, store: Store
) -> Result:
    if params.site is None:
        dropped = counted(caches.clear(), "entry", "entries")
        return Result(notes=[f"Dropped {dropped}.", *await store.clear()])
    site = _listed_host(parse(params.site).url)
    await configure()
    erased = await caches.erase(lambda url: _listed_host(url) == site)
    if erased is None:
        note = (
            "The site's pages could not be erased from the disk. `camoufoxctl cache clear` deletes "
            "all."
        )
    elif erased:
        note = f"Erased {counted(erased, 'stored page')} of {site}, and its pages in memory."
    else:
        note = (
            f"No page of {site} was on disk; `camoufoxctl cache list` names the sites that are. "
            "Any in memory are gone."
        )
    return Result(notes=[note])


def _listed_host(url: str) -> str:
    """A host, since people tell docs.example.com from blog.example.com."""
    return host_of(url).removeprefix("www.")
