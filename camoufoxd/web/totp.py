"""Time-based one-time codes, from a seed as a site shows it. No message echoes the seed."""

import re
import warnings
from typing import Annotated, Literal
from urllib.parse import parse_qsl

import msgspec
import pyotp
from msgspec import Meta, Struct


class Totp(Struct, frozen=True):
    """How codes are made from a seed."""

    digits: Annotated[int, Meta(ge=6, le=10)] = 6
    period: Annotated[int, Meta(ge=1, le=3600)] = 30
    algorithm: Literal["sha1", "sha256", "sha512"] = "sha1"

    def code(self, seed: str, at: float) -> str:
        # Many sites give seeds of 80 bits, and the user cannot change that.
        with warnings.catch_warnings(action="ignore", category=pyotp.InsecureSecretWarning):
            generator = pyotp.OTP(seed, digits=self.digits, digest=self.algorithm)
        return generator.generate_otp(int(at // self.period))

    def seconds_left(self, at: float) -> float:
        return self.period - at % self.period


def parse_seed(written: str) -> tuple[str, Totp]:
    """From base32 or an `otpauth:` address. Raises ValueError."""
    written = written.strip()
    totp = Totp()
    if written.lower().startswith("otpauth"):
        written, totp = _parse_address(written.lower())
    seed = re.sub(r"[\s=-]", "", written).upper()
    try:
        totp.code(seed, 0)
    except ValueError:
        raise ValueError(
            "That is no seed, which has 16 or more of the letters A to Z and the digits 2 to 7. "
            "Give the key that the site shows beside its QR code, or the otpauth: address"
        ) from None
    return seed, totp


def _parse_address(address: str) -> tuple[str, Totp]:
    """Not `pyotp.parse_uri`, which refuses labels and spellings that authenticator apps accept."""
    query = dict(parse_qsl(address.partition("?")[2].replace("&amp;", "&")))
    if not address.startswith("otpauth://totp") or "encoder" in query:
        raise ValueError(
            "Only otpauth://totp/ addresses work: not counters, Steam's codes or an app's export"
        )
    query["algorithm"] = query.get("algorithm", "sha1").replace("-", "")
    try:
        return query.get("secret", ""), msgspec.convert(query, Totp, strict=False)
    except msgspec.ValidationError:
        raise ValueError(
            "The address needs 6 to 10 digits, a period of 1 to 3600, and SHA1, SHA256 or SHA512"
        ) from None
