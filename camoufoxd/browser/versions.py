"""The errors for a gateway of the wrong version."""

from camoufox_client.gateway_versions import PLAYWRIGHT
from camoufox_client.wire import BrowserStatus, CamoufoxError

# Earlier ones report no HTTP status, and cannot hand over a file that is shown in a viewer.
_OLDEST = (1, 17)
_FIX = "Stop it and run `camoufoxctl gateway`, which installs versions that agree"


def require_supported(status: BrowserStatus) -> None:
    """A gateway that does not tell its version passes."""
    if status.kind != "gateway" or not status.version:
        return
    if tuple(map(int, status.version.split("."))) < _OLDEST:
        oldest = ".".join(map(str, _OLDEST))
        raise CamoufoxError(
            "gateway_error",
            f"The gateway is camofox-browser {status.version}, and {oldest} or later is needed. "
            f"{_FIX}.",
        )


def driver_mismatch() -> CamoufoxError:
    return CamoufoxError(
        "gateway_error",
        "The gateway's browser refuses its commands, as Camoufox does when the gateway's "
        f"playwright-core is too new. {_FIX}, or give it playwright-core {PLAYWRIGHT}.",
    )
