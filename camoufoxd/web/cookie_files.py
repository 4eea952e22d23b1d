"""Reads and writes the files that browsers export cookies to. No error quotes their contents."""

import json
import re
import time
from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec import Struct

from camoufoxd.web.addresses import as_address, bracketed, canonical_host, is_within
from camoufoxd.web.cookies import (
    LONGEST_SECONDS,
    MAX_COOKIE_BYTES,
    MAX_COOKIES,
    Cookie,
    Jar,
    unexpired,
)
from camoufoxd.web.whatwg import URL, is_url

_SAME_SITE = {"strict": "Strict", "lax": "Lax", "none": "None", "no_restriction": "None"}
# Playwright's name for the second half of a partition's key.
_IS_EMBEDDED = "_crHasCrossSiteAncestor"
_FORMATS = "cookies.txt, Playwright's storage state or Cookie-Editor's JSON"


class Imported(Struct):
    cookies: list[Cookie] = []
    storage: dict[str, dict[str, str]] = {}
    expired: int = 0
    has_databases: bool = False


class _FileCookie(Struct, rename="camel"):
    """A cookie with the fields that Playwright or Cookie-Editor writes."""

    name: str
    value: str
    domain: str
    path: str | None = None
    expires: float | None = None
    expiration_date: float | None = None
    host_only: bool | None = None
    secure: bool | None = None
    http_only: bool | None = None
    same_site: str | None = None
    partition_key: str | dict[str, Any] | None = None
    is_embedded: bool = msgspec.field(default=False, name=_IS_EMBEDDED)


class _Item(Struct):
    name: str
    value: str


class _Origin(Struct, rename="camel"):
    origin: str
    local_storage: list[_Item] = []
    databases: list[Any] = msgspec.field(default=[], name="indexedDB")


def parse(data: bytes) -> Imported:
    """Raises ValueError, which names the line where there is one."""
    encoding = json.detect_encoding(data)
    try:
        text = re.sub(r"\r\n?", "\n", data.decode(encoding))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise ValueError(f"Line {line} is not UTF-8 text. Give {_FORMATS}") from None
    found = _from_json(text) if text.lstrip().startswith(("[", "{")) else _from_lines(text)
    if len(found.cookies) > MAX_COOKIES:
        raise ValueError(f"It has over {MAX_COOKIES} cookies. Export only the sites that you need")
    if not found.cookies and not found.storage:
        raise ValueError(
            "All its cookies have expired. Sign in and export them again"
            if found.expired
            else f"It holds no cookies. Give {_FORMATS}"
        )
    return found


def as_playwright(jar: Jar, storage: dict[str, dict[str, str]]) -> str:
    cookies = [
        {key: cookie[key] for key in ("name", "value", "domain", "path", "expires")}
        | {key: cookie.get(key, False) for key in ("httpOnly", "secure")}
        | {"sameSite": cookie.get("sameSite", "Lax")}
        | _partition_for_playwright(cookie)
        for cookie in unexpired(jar)
    ]
    origins = [
        {"origin": origin, "localStorage": [{"name": k, "value": v} for k, v in items.items()]}
        for origin, items in storage.items()
    ]
    return json.dumps({"cookies": cookies, "origins": origins}, indent=2) + "\n"


def _partition_for_playwright(cookie: Cookie) -> dict[str, Any]:
    if not (key := cookie.get("partitionKey")):
        return {}
    return {"partitionKey": key["topLevelSite"], _IS_EMBEDDED: key["hasCrossSiteAncestor"]}


def _from_lines(text: str) -> Imported:
    found = Imported()
    for number, line in enumerate(text.split("\n"), 1):
        line = line.strip()
        bare = line.removeprefix("#HttpOnly_")
        if not bare or bare.startswith("#"):
            continue
        # A copy from a terminal has spaces for its tabs, and editors trim an empty value's tab.
        fields = bare.split("\t") if "\t" in bare else bare.split(None, 6)
        if len(fields) == 6:
            fields.append("")
        try:
            if len(fields) != 7 or not {fields[1].upper(), fields[3].upper()} <= {"TRUE", "FALSE"}:
                raise ValueError(
                    "it lacks the fields of cookies.txt: domain, TRUE or FALSE, path, TRUE or "
                    f"FALSE, expiry, name and value. Give {_FORMATS}"
                )
            domain, subdomains, path, secure, expires, name, value = fields
            if not re.fullmatch(r"(-?[0-9]+(\.[0-9]*)?)?", expires):
                raise ValueError("its expiry is not a number")
            given = _FileCookie(
                name=name,
                value=value,
                domain=domain,
                path=path,
                expires=float(expires or 0),
                secure=secure.upper() == "TRUE",
                host_only=subdomains.upper() == "FALSE",
                http_only=bare != line,
            )
            _add_cookie(found, given)
        except ValueError as error:
            raise ValueError(f"Line {number}: {error}") from None
    return found


def _from_json(text: str) -> Imported:
    objects: list[object] = []

    def remember(each: dict[str, Any]) -> dict[str, Any]:
        objects.append(each)
        return each

    try:
        tree = json.loads(text, object_hook=remember)
    except json.JSONDecodeError as error:
        raise ValueError(f"Line {error.lineno}: it is not valid JSON ({error.msg})") from None
    except RecursionError:
        raise ValueError(f"Line 1: it is nested too deeply. Give {_FORMATS}") from None
    tree = {"cookies": tree} if isinstance(tree, list) else tree
    cookies = tree.get("cookies")
    origins = tree.get("origins", [])
    if not isinstance(cookies, list) or not isinstance(origins, list):
        raise ValueError(f"Line 1: it has no list of cookies. Give {_FORMATS}, not encrypted")
    found = Imported()
    for kind, entries in (("cookie", cookies), ("origin", origins)):
        for number, entry in enumerate(entries, 1):
            try:
                if kind == "cookie":
                    _add_cookie(found, msgspec.convert(entry, _FileCookie, strict=False))
                else:
                    _add_origin(found, msgspec.convert(entry, _Origin))
            except (ValueError, msgspec.ValidationError) as error:
                places = zip(objects, _object_offsets(text), strict=True)
                start = next((start for each, start in places if each is entry), 0)
                line = text.count("\n", 0, start) + 1
                raise ValueError(f"Line {line}, {kind} {number}: {error}") from None
    return found


def _object_offsets(text: str) -> Iterator[int]:
    """Where each object of valid JSON starts, in the order that they end."""
    unclosed = []
    for token in re.finditer(r'"[^"\\]*(?:\\.[^"\\]*)*"|[{}]', text):
        if token[0] == "{":
            unclosed.append(token.start())
        elif token[0] == "}":
            yield unclosed.pop()


def _add_origin(found: Imported, entry: _Origin) -> None:
    if not entry.origin.startswith(("http://", "https://")) or not is_url(entry.origin):
        raise ValueError("its origin is not an http or https address")
    found.has_databases |= bool(entry.databases)
    if items := {item.name: item.value for item in entry.local_storage}:
        found.storage[URL(entry.origin).origin] = items


def _add_cookie(found: Imported, given: _FileCookie) -> None:
    name = given.name.strip(" ")
    value = given.value.strip(" ")
    path = given.path or "/"
    whole = f"{name}{value}{path}{given.domain}"
    if re.search(r"[\x00-\x1f\x7f;\ud800-\udfff]", whole) or "=" in name or not name + value:
        raise ValueError("it is empty, or has a character that a cookie cannot hold")
    if len((name + value).encode()) > MAX_COOKIE_BYTES:
        raise ValueError(f"it is over the {MAX_COOKIE_BYTES} bytes that a cookie can hold")
    # curl and wget may write the port too.
    domain = re.sub(r"^([^:]*):[0-9]+$", r"\1", given.domain.strip())
    if not (host := canonical_host(domain.removeprefix("."))) or not path.startswith("/"):
        raise ValueError("its domain or path is not valid")
    is_host_only = not domain.startswith(".") if given.host_only is None else given.host_only
    is_host_only |= bool(as_address(host)) or "." not in host or name.startswith("__Host-")
    expires = given.expiration_date or given.expires or -1
    if 0 < expires <= time.time():
        found.expired += 1
        return
    cookie: Cookie = {
        "name": name,
        "value": value,
        "domain": bracketed(host) if is_host_only else f".{host}",
        "path": path,
        "secure": bool(given.secure),
        "httpOnly": bool(given.http_only),
        "expires": min(expires, time.time() + LONGEST_SECONDS) if expires > 0 else -1,
        "session": not expires > 0,
    }
    same_site = _SAME_SITE.get((given.same_site or "").lower())
    # Firefox exports SameSite=None without Secure, which Chromium would refuse.
    if same_site and (same_site != "None" or given.secure):
        cookie["sameSite"] = same_site
    key = given.partition_key
    key = key if isinstance(key, dict) else {"topLevelSite": key}
    if isinstance(site := key.get("topLevelSite"), str) and site.startswith("http"):
        # Some files leave this out, but another site's cookie can only be that of a frame.
        is_other_site = not is_within(host, site.partition("://")[2])
        is_embedded = bool(key.get("hasCrossSiteAncestor")) or given.is_embedded or is_other_site
        cookie["partitionKey"] = {"topLevelSite": site, "hasCrossSiteAncestor": is_embedded}
    found.cookies.append(cookie)
