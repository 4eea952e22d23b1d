"""The URL parser of the WHATWG standard, which browsers follow, with types and a usual error."""

import upa_url  # type: ignore[import-untyped]


class URL(upa_url.URL):  # type: ignore[misc]
    """JavaScript's `URL`. Raises `ValueError` if the text is not one."""

    href: str
    origin: str
    protocol: str
    username: str
    password: str
    host: str
    hostname: str
    port: str
    pathname: str
    search: str
    hash: str

    def __init__(self, text: str, base: str | None = None) -> None:
        try:
            super().__init__(text, base)
        # A lone surrogate gives a `TypeError`.
        except (RuntimeError, TypeError):
            raise ValueError("not a valid URL") from None


def is_url(text: str) -> bool:
    try:
        URL(text)
    except ValueError:
        return False
    return True
