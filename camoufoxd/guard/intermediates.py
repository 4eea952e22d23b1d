"""Fetches the intermediate certificates that a site forgot to send, as browsers do.

They come by plain HTTP from an address that the site chose, so they are never trusted. They can
only link the site's certificate to an authority that is.
"""

import ssl
from collections.abc import Awaitable, Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any

import trio
from asn1crypto import cms, pem, x509  # type: ignore[import-untyped]

from camoufox_client.wire import CamoufoxError

_MAX_FETCHES = 4
_SECONDS = 8
# What the parsers raise for bytes that are no certificate.
_MALFORMED = (ValueError, TypeError, KeyError, AttributeError, RecursionError, ssl.SSLError)


async def trust_with_issuers(
    certificate: bytes, fetch: Callable[[str], Awaitable[bytes]]
) -> ssl.SSLContext | None:
    """The system's authorities, and the issuers of `certificate`. None if none could be had."""
    issuers: set[bytes] = set()
    urls = _issuer_urls(certificate)
    with trio.move_on_after(_SECONDS):
        for _ in range(_MAX_FETCHES):
            if not urls:
                break
            with suppress(CamoufoxError, *_MALFORMED):
                for issuer in _intermediates(await fetch(urls.pop(0))):
                    issuers.add(issuer)
                    urls += _issuer_urls(issuer)
    return await trio.to_thread.run_sync(_context, issuers) if issuers else None


def _issuer_urls(certificate: bytes) -> list[str]:
    with suppress(*_MALFORMED):
        listed = x509.Certificate.load(certificate).authority_information_access_value
        return [
            url
            for each in (listed.native if listed else [])
            if each["access_method"] == "ca_issuers"
            and (url := str(each["access_location"])).startswith("http://")
        ]
    return []


def _intermediates(file: bytes) -> Iterator[bytes]:
    """Leaves out what names itself as its issuer, which OpenSSL would trust as an authority.

    OpenSSL itself reads the names, so that two parsers cannot disagree about them.
    """
    scratch = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    scratch.load_verify_locations(cadata=_as_der(file))
    for fields, der in zip(scratch.get_ca_certs(), scratch.get_ca_certs(True), strict=True):
        if _loosely(fields["subject"]) != _loosely(fields["issuer"]):
            yield der


def _as_der(file: bytes) -> bytes:
    """Authorities publish one certificate or a PKCS #7 bundle, in DER or PEM."""
    der: bytes = pem.unarmor(file)[2] if pem.detect(file) else file
    with suppress(*_MALFORMED):
        return b"".join(
            each.dump() for each in cms.ContentInfo.load(der)["content"]["certificates"]
        )
    return der


def _loosely(name: Iterable[Any]) -> list[str]:
    """The same for any two names that OpenSSL takes as equal."""
    return sorted("".join(value.split()).casefold() for part in name for _, value in part)


def _context(issuers: set[bytes]) -> ssl.SSLContext:
    # Not truststore's context: on macOS it trusts whatever is added to it.
    context = ssl.create_default_context()
    # Python 3.13 turns both on. With the second, a chain could end at one of `issuers`.
    context.verify_flags &= ~(ssl.VERIFY_X509_STRICT | ssl.VERIFY_X509_PARTIAL_CHAIN)
    context.load_verify_locations(cadata=b"".join(issuers))
    context.set_alpn_protocols(["http/1.1", "h2"])
    return context
