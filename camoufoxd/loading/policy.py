"""Whether a page may go to disk, and whether a kept copy may answer. No I/O.

Every agent can search what is on disk, so a page goes there only if its load shows it to be public.
"""

import re
from typing import Literal

from camoufoxd.config.schema import Config
from camoufoxd.content.jobs import ConvertOptions
from camoufoxd.loading.request import PageRequest
from camoufoxd.state.load_facts import LoadFacts
from camoufoxd.state.loaded_page import LoadedPage

# "unproven" would be public if a stranger were seen to get the same page.
Privacy = Literal["public", "unproven", "private", "marked private"]
Tier = Literal["memory", "disk"]

_MAX_STORED_CHARS = 4_000_000
# A very short page may have been caught before its content came, so it is soon loaded again.
_SHORT_PAGE_MS = 30_000


def privacy_of(facts: LoadFacts) -> Privacy:
    if facts.session or facts.has_secret_address or facts.is_known_to_site:
        return "private"
    if facts.is_from_private_host or facts.has_masked_secret:
        return "private"
    if re.search(r"\b(private|no-store)\b", facts.cache_control or "", re.IGNORECASE):
        return "marked private"
    if facts.cache_control is None or (facts.may_be_personal and not facts.is_same_for_strangers):
        return "unproven"
    return "public"


def uses_disk(request: PageRequest) -> bool:
    """The disk holds only what a default read in the shared session gives."""
    return not request.session and request.options == ConvertOptions() and not request.scroll


def may_ask_as_stranger(config: Config, request: PageRequest, facts: LoadFacts) -> bool:
    """Whether a second request, without cookies, could get the page stored."""
    could_store = config.store.enabled and uses_disk(request)
    return could_store and request.may_ask_twice and privacy_of(facts) == "unproven"


def may_store(request: PageRequest, page: LoadedPage) -> bool:
    return (
        uses_disk(request)
        and privacy_of(page.facts) == "public"
        and page.verdict != "unfinished"
        and len(page.document.full.text) <= _MAX_STORED_CHARS
    )


def max_age_ms(request: PageRequest, tier: Tier, config: Config) -> int:
    """How old a copy from there may be. With 0, none will do."""
    if request.fresh or request.wait_for or request.options.refs:
        return 0
    if tier == "disk" and not uses_disk(request):
        return 0
    if request.max_age_ms is None:
        # A continuation needs the same text even after a restart.
        return config.cache.page_ms if tier == "memory" or request.is_continuation else 0
    if tier == "memory" and request.is_gathered:
        # `gather` allows a day by default, which is too long for pages that may be private.
        return min(request.max_age_ms, config.cache.page_ms)
    return request.max_age_ms


def may_answer(request: PageRequest, page: LoadedPage, age_ms: int) -> bool:
    """For a copy that is young enough."""
    if not page.serves(request.destination.fragment):
        return False
    skipped_browser = page.facts.is_unrendered or page.served_by == "http"
    if request.render and skipped_browser and not request.is_continuation:
        return False
    if request.is_for_index and page.facts.is_unrendered and page.document.is_shell:
        return False
    if request.is_continuation:
        return True
    allows_old_copy = request.max_age_ms is not None
    if page.verdict == "unfinished":
        return False
    if page.verdict == "short" and age_ms >= _SHORT_PAGE_MS and not allows_old_copy:
        return False
    # A developer's own server changes all the time.
    if page.facts.is_from_private_host:
        return allows_old_copy and not request.is_gathered
    return True
