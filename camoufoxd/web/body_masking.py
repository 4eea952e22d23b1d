"""Masks the credentials in a request's address and bodies, by their names and by their values."""

import re

from camoufoxd.web.masking import MASKED, mask

# A shorter cookie value, such as `dark`, is masked only together with its name.
_MIN_VALUE_CHARS = 8
_WORDS = (
    "passw(?:or)?d|passphrase|passcode|secret|token(?!s|iz)|cookie|authorization|credential"
    "|api[-_]?key|private[-_]?key|session[-_]?(?:id|key)|[cx]srf|signature"
    "|(?<![a-z])(?:pass|pwd|pw|pin|otp|cvv|cvc|jwt|sid|sig|auth)(?![a-z])"
)
_NAME = rf"(?:{_WORDS})[\w.%\[\]-]{{0,40}}"
# In each, the first group is kept and the rest is the value. A body may be cut off within one.
_NAMED_VALUES = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        # JSON within a JSON string, then JSON or a script.
        rf'({_NAME}\\"\s*:\s*\\")(?:(?!\\").)+',
        rf'({_NAME}"?\s*:\s*(?:\[\s*)?")(?:[^"\\]|\\.)+',
        rf'({_NAME}"\s*:\s*)\d+',
        # A multipart form, then HTML.
        rf'({_NAME}"\r?\n\r?\n)[^\r\n]+',
        rf'({_NAME}"[^<>]{{0,100}}?\b(?:value|content)=")[^"]+',
        # A query or a form.
        rf"""({_NAME}=)[^&\s"'<;]+""",
        # Headers that a server echoes, and a JSON Web Token anywhere.
        r"((?:cookie|authorization): )[^\r\n]+",
        r"()\beyJ[\w-]{8,}\.[\w.-]+",
    )
]


def credential_values(credentials: list[str]) -> set[str]:
    """What to mask for these cookies (`name=value`) and authorization headers (`Scheme value`)."""
    values = set()
    for each in map(str.strip, credentials):
        value = re.split("[= ]", each, maxsplit=1)[-1].strip('"')
        if value:
            values.add(value if len(value) >= _MIN_VALUE_CHARS else each)
    return values


def mask_credentials(texts: list[str], values: tuple[str, ...]) -> list[str]:
    masked = []
    for text in texts:
        text, _ = mask(text, values)
        for pattern in _NAMED_VALUES:
            text = pattern.sub(rf"\1{MASKED}", text)
        masked.append(text)
    return masked
