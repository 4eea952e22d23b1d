"""Which addresses belong to one site, and so may share cookies."""

from functools import lru_cache

from publicsuffixlist import PSLFILE
from upa_url import PSL  # type: ignore[import-untyped]

from camoufoxd.web.addresses import as_address
from camoufoxd.web.urls import hostname_of

# upa_url loads the list ten times as fast as the package that ships it.
_PUBLIC_SUFFIXES = PSL.load(PSLFILE)


def site_of(url: str) -> str:
    return site_of_host(hostname_of(url))


@lru_cache(maxsize=4096)
def site_of_host(host: str) -> str:
    """The registrable domain, such as example.co.uk or name.github.io, or else the host itself."""
    if as_address(host):
        return host
    return _PUBLIC_SUFFIXES.registrable_domain(host) or host
