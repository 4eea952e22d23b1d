"""A smoke test against the real engines, through the user's own daemon. Off unless asked for."""

import os

import pytest

import camoufox_client
from camoufoxd.search import registry

pytestmark = pytest.mark.skipif(
    os.environ.get("CAMOUFOXD_LIVE") != "1", reason="set CAMOUFOXD_LIVE=1 to ask the real engines"
)
QUERY = "python trio nursery documentation"


@pytest.mark.parametrize("engine", registry.default_order(can_fetch=True)[:-1])
def test_an_engine_gives_relevant_results(engine):
    try:
        found = camoufox_client.Client().search(QUERY, engine=engine, fresh=True)
    except camoufox_client.CamoufoxError as error:
        if error.code in ("consent_wall", "unsupported"):
            pytest.skip(f"{engine} cannot be asked from here, so its parser was not checked")
        raise
    assert (found.engine, found.engine_verified) == (engine, True)
    assert len(found.results) >= 5
    assert any("trio" in hit.snippet.lower() for hit in found.results)


def test_a_result_can_be_read():
    client = camoufox_client.Client()
    page = client.read(client.search(QUERY).results[0].url, fresh=True)
    assert "trio" in page.text.lower()
