"""The user agent and client hints of a headless browser: the same as with a window."""

import platform
import struct
import sys
from itertools import permutations

from camoufoxd.browser.chromium.devtools import Params

_BRANDS = ("Google Chrome", "Microsoft Edge")
_GREASE_SIGNS = " (:-./);=?_"
_GREASE_VERSIONS = ("8", "99", "24")


def identity(product: str, version: str) -> Params:
    """The arguments of `Emulation.setUserAgentOverride`, from what `--version` printed.

    Only the `--user-agent` flag reaches all workers, but it empties the detailed client hints.
    These put them back.
    """
    major = int(version.partition(".")[0])
    is_mac = sys.platform == "darwin"
    # Chrome for Testing has no brand of its own.
    brand = next((name for name in _BRANDS if name in product and "Testing" not in product), None)
    system = "Macintosh; Intel Mac OS X 10_15_7" if is_mac else "X11; Linux x86_64"
    agent = (
        f"Mozilla/5.0 ({system}) AppleWebKit/537.36 (KHTML, like Gecko) "
        f"Chrome/{major}.0.0.0 Safari/537.36"
    )
    mac_version = ".".join([*platform.mac_ver()[0].split("."), "0"][:3])
    return {
        "userAgent": f"{agent} Edg/{major}.0.0.0" if brand == "Microsoft Edge" else agent,
        "userAgentMetadata": {
            "fullVersionList": _full_versions(brand, major, version),
            "fullVersion": version,
            "platform": "macOS" if is_mac else "Linux",
            "platformVersion": mac_version if is_mac else "",
            "architecture": "arm" if platform.machine().startswith(("arm", "aarch")) else "x86",
            "bitness": str(struct.calcsize("P") * 8),
            "model": "",
            "mobile": False,
            "formFactors": ["Desktop"],
        },
    }


def _full_versions(brand: str | None, major: int, version: str) -> list[dict[str, str]]:
    """The major version decides the browser's made-up brand, and the order of them all."""
    first, second = (_GREASE_SIGNS[n % len(_GREASE_SIGNS)] for n in (major, major + 1))
    made_up = f"Not{first}A{second}Brand", f"{_GREASE_VERSIONS[major % 3]}.0.0.0"
    brands = [made_up, ("Chromium", version)]
    if brand:
        brands.append((brand, version))
    orders = list(permutations(range(len(brands))))
    placed = sorted(zip(orders[major % len(orders)], brands, strict=True))
    return [{"brand": name, "version": number} for _, (name, number) in placed]
