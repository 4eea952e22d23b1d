"""Which contract tests run on Gecko, where each costs about four seconds of processor time."""

import os

import pytest

from tests.support.processes import IS_ISOLATED

# Parts of tests' ids. These go by what a script can reach, and so run in both worlds.
_BY_WORLD = (
    "signed_in_for_pages",
    "sends_strict_cookies",
    "keeps_its_status[gateway-429",
    "test_a_pdf_behind_a_redirect",
    "test_text_comes_back_as_it_is",
    "test_text_that_forbids",
    "test_fresh_gets_past_both_caches",
    "not_the_browsers_own_copy",
    "test_dialogs",
    "test_upload",
    "test_evaluate",
    "test_observing.py",
    "test_fields",
    "needs_no_blind_wait",
)
# These go by the engine, and run in the world that most Camoufox builds have.
_BY_ENGINE = (
    "test_actions.py",
    "test_meaning.py",
    "test_a_redirect_inside",
    "test_the_page_cannot_say",
    "test_what_has_no_text",
    "test_redirects_are_followed",
    "test_an_error_status_without",
    "test_the_browsers_error_page",
    "test_a_finished_page",
    "test_a_click_on_a_download",
    "test_screenshots",
    "test_each_engine_can_be_picked",
    "test_a_list_that_grows",
    "cannot_close_its_tab[first",
)
_OUT_OF_REACH = {
    "outlives_the_browsers_services[gateway": "these are Chromium's processes",
    "costs_nobody_theirs[gateway-download": "the gateway is not told of a popup's download",
}


def choose(items):
    """With GECKO_PART set, keeps only what CI has time for."""
    if os.environ.get("GECKO_PART"):
        wanted = _BY_WORLD + _BY_ENGINE if IS_ISOLATED else _BY_WORLD
        items[:] = [item for item in items if any(part in item.nodeid for part in wanted)]
    for item in items:
        for part, reason in _OUT_OF_REACH.items():
            if part in item.nodeid:
                item.add_marker(pytest.mark.skip(reason=f"on Gecko, {reason}"))
