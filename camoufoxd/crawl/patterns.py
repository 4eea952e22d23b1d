"""The `include` and `exclude` patterns of a `gather`. No I/O."""

import fnmatch
import re
from collections.abc import Sequence
from typing import NamedTuple, Self
from urllib.parse import unquote

from camoufox_client.wire import CamoufoxError

_ADDRESS = re.compile(r"(?:[\w*]+://)?(?:[^/]*@)?(?:www\.)?([^/]*)(.*)", re.DOTALL)
_REGEX = re.compile(r"^\^|\$$|\\|(^|/)\.[*+]")
_BRACES = re.compile(r"\{([^{}]*)\}")
_COMMA_OUTSIDE_BRACES = re.compile(r"[,\n](?![^{]*\})")
_MAX_GLOBS = 500


class _Globs(NamedTuple):
    paths: re.Pattern[str]
    # These begin with a host.
    addresses: re.Pattern[str]

    def match(self, url: str) -> bool:
        host, path = _host_and_path(url)
        return bool(self.paths.match(f"{path}/") or self.addresses.match(f"{host}{path}/"))


class PageFilter(NamedTuple):
    include: _Globs | None = None
    exclude: _Globs | None = None

    @classmethod
    def of(
        cls,
        include: str | Sequence[str] | None,
        exclude: str | Sequence[str] | None,
        base: str = "",
    ) -> Self:
        """A pattern that starts with a slash is from the host's root, or from the path `base`."""
        base = _host_and_path(base)[1]
        return cls(_compile("include", include, base), _compile("exclude", exclude, base))

    def accepts(self, url: str) -> bool:
        return not self.excludes(url) and (self.include is None or self.include.match(url))

    def excludes(self, url: str) -> bool:
        return self.exclude is not None and self.exclude.match(url)


def _host_and_path(url: str) -> tuple[str, str]:
    parts = _ADDRESS.fullmatch(url.strip())
    assert parts
    return parts[1].casefold(), unquote(parts[2]).casefold()


def _compile(name: str, given: str | Sequence[str] | None, base: str) -> _Globs | None:
    typed = [given] if isinstance(given, str) else given or []
    patterns = [
        part.strip(" \t\r\"'") for each in typed for part in _COMMA_OUTSIDE_BRACES.split(each)
    ]
    paths: list[str] = []
    addresses: list[str] = []
    for pattern in _expanded(name, list(filter(None, patterns))):
        if _REGEX.search(pattern):
            raise CamoufoxError(
                "unsupported",
                f"{name} takes globs, not regular expressions. Write /api/* or *.pdf, for example.",
            )
        host, path = _host_and_path(pattern)
        if "." in host or ":" in host or "://" in pattern:
            addresses.append(_glob(host + (path or "/")))
        if "://" not in pattern:
            path = re.sub(r"^\./", "/", unquote(pattern).casefold())
            starts = ["", base] if path.startswith("/") else ["*" if path[0] in "?#" else "*/"]
            paths += (_glob(start + path) for start in starts)
    return _Globs(_any_of(paths), _any_of(addresses)) if paths or addresses else None


def _expanded(name: str, patterns: list[str]) -> list[str]:
    """Spells out `{a,b}`, and `**/`, which also stands for no folder at all."""
    waiting = [each.replace("/**/", "{/,/*/}").removeprefix("**/") or "*" for each in patterns]
    done: list[str] = []
    while waiting:
        pattern = waiting.pop()
        if braces := _BRACES.search(pattern):
            before, after = pattern[: braces.start()], pattern[braces.end() :]
            waiting += (f"{before}{option.strip()}{after}" for option in braces[1].split(","))
        elif pattern:
            done.append(pattern)
        if len(waiting) + len(done) > _MAX_GLOBS:
            raise CamoufoxError("unsupported", f"{name} has over {_MAX_GLOBS} patterns. Use fewer.")
    return done


def _glob(pattern: str) -> str:
    """`/api` stands for all under it too, and for `/api.html`. `?` is the start of a query."""
    folder = re.sub(r"/\**$", "", pattern)
    ending = "[/.?#&]*" if folder == pattern else "/*"
    return fnmatch.translate(folder.replace("?", "[?]") + ending)


def _any_of(expressions: list[str]) -> re.Pattern[str]:
    return re.compile("|".join(expressions) or "(?!)")
