"""Whether an address may itself be a credential, as signed, sharing and sign-in links are."""

import re
from urllib.parse import unquote

from camoufoxd.web.credentials import has_credentials

_PARAMETER = re.compile(r"[?&;#]([^?&;#=]+)=([^&;#]+)")
_SECRET_NAME = re.compile(
    r"token|secret|passw|signature|credential|hmac|ticket|jwt|nonce|invit|magic|sess(ion|id)|saml"
    r"|auth(?!or(?!iz))"
    r"|(key|code|sig|sid|hash)$"
    r"|^(k|t|tk|tok|otp|pin|pw|pwd|pass|share|access|login|state|expires)$",
    re.IGNORECASE,
)
_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
_LONG_RANDOM_CHARS = 16
_SHORT_RANDOM_CHARS = 8


def may_hold_token(url: str) -> bool:
    """Errs towards yes, which costs only that the page is not written to disk."""
    if has_credentials(url):
        return True
    after_host = unquote(re.sub(r"^\w+://[^/?#]*", "", url))
    for name, value in _PARAMETER.findall(after_host):
        if _SECRET_NAME.search(name) or looks_random(value):
            return True
    return bool(_UUID.search(after_host)) or _has_random_run(after_host, _LONG_RANDOM_CHARS)


def looks_random(value: str) -> bool:
    """For one value in an address: that of a parameter, or a segment of the path."""
    return bool(_UUID.search(value)) or _has_random_run(value, _SHORT_RANDOM_CHARS)


def _has_random_run(text: str, length: int) -> bool:
    """Names are made of words and numbers, while a token changes between them all the time."""
    for run in re.findall(rf"[\w-]{{{length},}}", text):
        words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+|[0-9]+", run)
        separators = len(re.findall(r"[-_]", run))
        changes_of_kind = len(words) - separators - 1
        if changes_of_kind >= len(run) / 4:
            return True
    return False
