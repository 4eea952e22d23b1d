"""A session's cookies, and what changed between two copies of them."""

import time
from collections.abc import Iterable
from typing import Any

# With the fields of DevTools' Network.Cookie, so that none is lost between browsers.
Cookie = dict[str, Any]
Jar = dict[tuple[str, ...], Cookie]

# Chromium's limits.
MAX_COOKIES = 3300
MAX_COOKIE_BYTES = 4096
LONGEST_SECONDS = 400 * 86400


def jar_of(cookies: Iterable[Cookie]) -> Jar:
    return {(c["name"], c["domain"], c["path"], str(c.get("partitionKey"))): c for c in cookies}


def has_expired(cookie: Cookie) -> bool:
    return bool(0 <= cookie.get("expires", -1) <= time.time())


def unexpired(jar: Jar) -> list[Cookie]:
    return [cookie for cookie in jar.values() if not has_expired(cookie)]


def differences(old: Jar, new: Jar) -> tuple[Jar, Jar]:
    """What was set, and what was deleted."""
    changed = {key: cookie for key, cookie in new.items() if old.get(key) != cookie}
    return changed, {key: old[key] for key in old.keys() - new.keys()}
