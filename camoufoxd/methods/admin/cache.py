"""The `cache.list` and `cache.clear` methods."""

import time
from collections import defaultdict

from camoufox_client.control import StoredSite, StoredSites
from camoufox_client.declaring import Params
from camoufox_client.wire import Result
from camoufoxd.methods.services import Services
from camoufoxd.notes import store as notes
from camoufoxd.notes.daemon import cache_cleared
from camoufoxd.state.store.reader import Listed
from camoufoxd.web.urls import host_of, parse


class ClearParams(Params):
    # A host, or any address on it.
    site: str | None = None


async def list_sites(_: Params, *, services: Services) -> StoredSites:
    await services.configure()
    by_site: dict[str, list[Listed]] = defaultdict(list)
    for each in await services.repository.listing():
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
        result.notes.append(notes.is_empty(is_off=not services.store.is_on))
    result.notes += services.store.trouble
    return result


async def clear(params: ClearParams, *, services: Services) -> Result:
    result = Result()
    if params.site is None:
        count = services.caches.clear()
        result.notes += [cache_cleared(count), *await services.store.clear()]
        return result
    site = _listed_host(parse(params.site).url)
    await services.configure()
    erased = await services.caches.erase(lambda url: _listed_host(url) == site)
    result.notes.append(
        notes.site_not_erased() if erased is None else notes.site_erased(site, erased)
    )
    return result


def _listed_host(url: str) -> str:
    """A host, since people tell docs.example.com from blog.example.com."""
    return host_of(url).removeprefix("www.")
