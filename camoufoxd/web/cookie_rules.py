"""Which cookies a navigation sends, and which it may set, as Chromium decides it (RFC 6265bis).

`http.cookiejar` follows older rules: it knows no public suffixes, prefixes or partitions, and
treats localhost differently. The browser shares this jar, and refuses a batch with one bad cookie.
"""

import re
import time

from camoufoxd.web.addresses import as_address, is_within
from camoufoxd.web.cookies import (
    LONGEST_SECONDS,
    MAX_COOKIE_BYTES,
    MAX_COOKIES,
    Cookie,
    Jar,
    has_expired,
    jar_of,
)
from camoufoxd.web.response import parse_date
from camoufoxd.web.sites import site_of
from camoufoxd.web.whatwg import URL

MAX_FOR_A_DOMAIN = 180
_CONTROL = re.compile(r"[\x00-\x1f\x7f\ufffd]")


def header_for(jar: Jar, url: str) -> str:
    """SameSite plays no part: a read is like an address that a person typed."""
    address = URL(url)
    host = address.hostname
    path = address.pathname
    is_secure = _is_secure(address)
    sent = [
        cookie
        for cookie in jar.values()
        if _covers(cookie["domain"], host)
        and (path == cookie["path"] or path.startswith(cookie["path"].removesuffix("/") + "/"))
        and (is_secure or not cookie.get("secure"))
        and not has_expired(cookie)
        and _is_first_party(cookie, host)
    ]
    sent.sort(key=lambda cookie: -len(cookie["path"]))
    return "; ".join(f"{c['name']}={c['value']}" if c["name"] else c["value"] for c in sent)


def store(jar: Jar, url: str, line: str) -> None:
    """Applies one Set-Cookie header, unless a browser would ignore it."""
    address = URL(url)
    if (cookie := _parsed(line, address)) is None:
        return
    (key,) = jar_of([cookie])
    if jar.get(key, {}).get("secure") and not _is_secure(address):
        return
    if has_expired(cookie):
        jar.pop(key, None)
        return
    jar[key] = cookie
    same_domain = [other for other in jar if jar[other]["domain"] == cookie["domain"]]
    if len(same_domain) > MAX_FOR_A_DOMAIN:
        del jar[same_domain[0]]
    elif len(jar) > MAX_COOKIES:
        del jar[next(iter(jar))]


def _parsed(line: str, address: URL) -> Cookie | None:
    pairs = [[side.strip() for side in part.partition("=")[::2]] for part in line.split(";")]
    name, value = pairs[0]
    attributes = {key.lower(): text for key, text in pairs[1:]}
    if not name or "=" not in line.partition(";")[0] or _CONTROL.search(line.replace("\t", "")):
        return None
    domain = _domain(attributes.get("domain", ""), address)
    path = attributes.get("path", "")
    if not path.startswith("/") or len(path) > 1024:
        path = address.pathname.rpartition("/")[0] or "/"
    if not domain or len((name + value).encode()) > MAX_COOKIE_BYTES or "\t" in name + value + path:
        return None
    same_site = attributes.get("samesite", "").title()
    prefixed = name.lower().startswith
    has_prefix = prefixed(("__secure-", "__host-", "__http-"))
    must_be_secure = has_prefix or same_site == "None" or "partitioned" in attributes
    if "secure" in attributes and not _is_secure(address):
        return None
    if "secure" not in attributes and must_be_secure:
        return None
    if prefixed("__host-") and (attributes.get("domain") or path != "/"):
        return None
    if prefixed(("__http-", "__host-http-")) and "httponly" not in attributes:
        return None
    expires = _expiry(attributes)
    cookie = {
        "name": name,
        "value": value,
        "domain": domain,
        "path": path,
        "expires": expires,
        "session": expires == -1,
        "secure": "secure" in attributes,
        "httpOnly": "httponly" in attributes,
    }
    if same_site in ("Strict", "Lax", "None"):
        cookie["sameSite"] = same_site
    if "partitioned" in attributes:
        site = f"{address.protocol}//{site_of(address.href)}"
        cookie["partitionKey"] = {"topLevelSite": site, "hasCrossSiteAncestor": False}
    return cookie


def _domain(written: str, address: URL) -> str | None:
    """The cookie's domain, with a leading dot if it covers subdomains. None if it is refused."""
    host, domain = address.hostname, written.lower().removeprefix(".")
    if not domain:
        return host
    if as_address(host.strip("[]")) or "." not in host:
        return host if domain == host else None
    is_own = is_within(host, domain) and is_within(domain, site_of(address.href))
    return f".{domain}" if is_own else None


def _expiry(attributes: dict[str, str]) -> float:
    """-1 for a cookie that ends with the session."""
    now = time.time()
    if re.fullmatch(r"-?[0-9]+", age := attributes.get("max-age", "")):
        return max(now + min(float(age), LONGEST_SECONDS), 0)
    if (date := parse_date(attributes.get("expires", ""))) is not None:
        return max(min(date, now + LONGEST_SECONDS), 0)
    return -1


def _covers(domain: str, host: str) -> bool:
    return is_within(host, domain[1:]) if domain.startswith(".") else host == domain


def _is_secure(address: URL) -> bool:
    host = address.hostname
    if address.protocol == "https:" or is_within(host, "localhost"):
        return True
    numeric = as_address(host.strip("[]"))
    return bool(numeric and numeric.is_loopback)


def _is_first_party(cookie: Cookie, host: str) -> bool:
    if not (partition := cookie.get("partitionKey")):
        return True
    if not isinstance(partition, dict) or partition.get("hasCrossSiteAncestor"):
        return False
    return is_within(host, partition["topLevelSite"].partition("://")[2])
