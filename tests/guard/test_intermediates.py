"""Sites that send their own certificate without the one that issued it."""

import pytest
from cryptography.hazmat.primitives.serialization import Encoding, pkcs7

from camoufox_client.wire import CamoufoxError
from tests.guard.world import OTHER_PUBLIC, PUBLIC, response
from tests.support.chains import Certificate

ISSUER = "http://other.test/issuer"
ROOT = Certificate("Root")
MIDDLE = Certificate("Middle", ROOT)


@pytest.fixture
async def serve(world, tmp_path, monkeypatch):
    (tmp_path / "root.pem").write_bytes(ROOT.pem)
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "root.pem"))

    async def serve(certificate, **files):
        publisher = await world.site(at=(OTHER_PUBLIC, 80))
        publisher.answers = {f"/{name}": response(body) for name, body in files.items()}
        site = await world.site(at=(PUBLIC, 443), tls=certificate.server_context(tmp_path))
        return site, publisher

    return serve


@pytest.mark.parametrize("form", ["der", "pem", "pkcs7"])
async def test_the_missing_ones_are_fetched_once(serve, get, form):
    low = Certificate("Low", MIDDLE, "http://other.test/middle")
    bundle = pkcs7.serialize_certificates([low.x509, ROOT.x509], Encoding.DER)
    file = {"der": low.der, "pem": low.pem, "pkcs7": bundle}[form]
    _, publisher = await serve(
        Certificate("site.test", low, ISSUER), issuer=file, middle=MIDDLE.der
    )
    for _ in range(2):
        assert (await get("site.test")).body == b"hello"
    assert [seen.target for seen in publisher.seen] == ["/issuer", "/middle"]


@pytest.mark.parametrize(
    ("issuer", "name", "days"),
    [
        (Certificate("Rogue"), "site.test", 30),
        (Certificate("Rogue CA", issuer_name=" rogue   ca"), "site.test", 30),
        (Certificate("Rogue", Certificate("Unknown")), "site.test", 30),
        (Certificate("Rogue", Certificate("Root")), "site.test", 30),
        (Certificate("shop.test", ROOT), "site.test", 30),
        (MIDDLE, "another.test", 30),
        (MIDDLE, "site.test", -1),
    ],
    ids=["self-signed", "respelled", "no root", "false root", "no CA", "wrong name", "expired"],
)
async def test_what_is_fetched_is_not_trusted(serve, get, issuer, name, days):
    site, publisher = await serve(Certificate(name, issuer, ISSUER, days=days), issuer=issuer.der)
    with pytest.raises(CamoufoxError, match="certificate is not trusted"):
        await get("site.test")
    assert publisher.seen and not site.seen


async def test_they_are_fetched_through_the_guard(world, serve, get):
    canary = await world.site()
    await serve(Certificate("site.test", MIDDLE, f"http://127.0.0.1:{canary.port}/"))
    with pytest.raises(CamoufoxError, match="certificate is not trusted"):
        await get("site.test")
    assert canary.connections == 0


async def test_a_file_that_is_no_certificate_changes_nothing(serve, get):
    await serve(Certificate("site.test", MIDDLE, ISSUER), issuer=b"<html>")
    with pytest.raises(CamoufoxError, match="unable to get local issuer"):
        await get("site.test")
