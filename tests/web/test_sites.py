import pytest

from camoufoxd.state.session import Session
from camoufoxd.web.sites import site_of


@pytest.mark.parametrize(
    ("host", "site"),
    [
        ("www.shop.co.uk", "shop.co.uk"),
        ("docs.name.github.io", "name.github.io"),
        ("github.io", "github.io"),
        ("wiki.corp.internal.", "corp.internal"),
        ("www.bücher.公司.cn", "xn--bcher-kva.xn--55qx5d.cn"),
        ("localhost:3000", "localhost"),
        ("192.0.2.7", "192.0.2.7"),
        ("[::1]", "::1"),
    ],
)
def test_the_site_of_a_host(host, site):
    assert site_of(f"https://{host}/page") == site


async def test_an_intranet_that_version_0_1_signed_in_to_stays_private():
    saved = Session("").to_json() | {"signedIn": ["wiki.corp.internal", "shop.co.uk", "::1"]}
    assert Session.from_json(saved).signed_in == {"corp.internal", "shop.co.uk", "::1"}
