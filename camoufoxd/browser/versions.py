"""The oldest camofox-browser that is supported."""

from camoufox_client.wire import BrowserStatus, CamoufoxError

# Earlier ones report no HTTP status, and cannot hand over a file that is shown in a viewer.
_OLDEST = (1, 17)


def require_supported(status: BrowserStatus) -> None:
    """A gateway that does not tell its version passes."""
    if status.kind != "gateway" or not status.version:
        return
    if tuple(map(int, status.version.split("."))) < _OLDEST:
        oldest = ".".join(map(str, _OLDEST))
        raise CamoufoxError(
            "gateway_error",
            f"The gateway is camofox-browser {status.version}, and {oldest} or later is needed. "
            "Update it with `npm install -g @askjo/camofox-browser@latest`, and restart it.",
        )
