"""What a pinned agent, or a call in a limited session, may ask for. Every call passes here.

A session's `sites` are part of the call's `Policy`, so whatever checks an address checks them too.
"""

from typing import Any

from camoufox_client.declaring import Params
from camoufox_client.methods import METHODS
from camoufox_client.page_params import ActParams
from camoufox_client.wire import CamoufoxError
from camoufoxd.config.schema import Config
from camoufoxd.config.sessions import SessionLimits
from camoufoxd.state.open_pages import OpenPages, unknown_page

# These send a page no click, key or script. Any other action is refused in a read-only session.
_LOOKING = (
    "scroll",
    "hover",
    "wait_for",
    "goto",
    "back",
    "forward",
    "reload",
    "resize",
    "ask_person",
)


def pinned_arguments(pin: str, method: str, given: Any, pages: OpenPages) -> Any:
    """The arguments of a call by an agent that is pinned to one session. They are unchecked."""
    fields = set(METHODS[method].params.__struct_fields__) if method in METHODS else set()
    # A method that names no session or page is about them all. A search is about none.
    if not fields & {"session", "page_id"} and method != "search":
        raise _refusal(f"You are pinned to one session, so `{method}` is not for you")
    if not isinstance(given, dict):
        return given
    if given.get("session") not in (None, pin):
        raise _refusal("You are pinned to one session. Leave `session` out")
    page = pages.named_in(given)
    if page and page.session != pin:
        raise unknown_page()
    return given | {"session": pin} if "session" in fields else given


def require_within_limits(config: Config, session: str, method: str, asked: Params) -> None:
    limits = config.sessions.get(session)
    if limits is None or method not in METHODS:
        return
    if limits.sites and config.gateway_url:
        raise CamoufoxError(
            "unsupported",
            "This session is limited to some sites, and a gateway cannot hold its pages to them. "
            "Nothing was done. The user can remove the session's `sites`, or gatewayUrl.",
        )
    if limits.sites and getattr(asked, "query", None):
        raise _refusal("This session is limited to some sites, and a search would go elsewhere")
    if isinstance(asked, ActParams):
        for step in asked.step_params():
            _require_allowed(limits, step.action, step.dialog or asked.dialog)


def _require_allowed(limits: SessionLimits, action: str | None, dialog: str | None) -> None:
    if limits.read_only and (action not in _LOOKING or dialog == "accept"):
        raise _refusal(
            f"This session is read-only. It accepts no dialog, and allows only these actions: "
            f"{', '.join(_LOOKING)}. To follow a link, `read` the page and `goto` its address"
        )
    if (action == "evaluate" and not limits.evaluate) or (action == "upload" and not limits.upload):
        raise _refusal(
            f"This session is limited, so `{action}` is refused. The user can set "
            f'"{action}": true for it under `sessions` in the config'
        )


def _refusal(problem: str) -> CamoufoxError:
    return CamoufoxError("not_allowed", f"{problem}. Nothing was done.")
