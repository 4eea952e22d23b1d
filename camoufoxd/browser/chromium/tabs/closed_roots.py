"""Hands closed shadow roots, which only DevTools can reach, to the scripts in our own world."""

from contextlib import suppress

import trio

from camoufox_client.wire import CamoufoxError
from camoufoxd.browser.chromium.tabs.target import DevToolsTarget
from camoufoxd.browser.interface import NavigatedAway
from camoufoxd.browser.page.script import stored

# dom.js reads the root from there. A root with only a frame in it, as a captcha has, is left alone.
_EXPOSE = """function () {
  if (!this.querySelector(":not(style, iframe, div)") && !this.textContent.trim()) return false;
  this.host[Symbol.for("cfxClosedRoot")] = this;
  return true;
}"""


async def expose_closed_roots(target: DevToolsTarget, session: str, frame: str) -> bool:
    """Checks the hosts that the last capture listed. Returns whether any had such a root."""
    hosts = await target.evaluate(session, frame, stored("hosts"), by_value=False)
    listed = await target.call("Runtime.getProperties", session, objectId=hosts, ownProperties=True)
    roots: list[int] = []

    async def check(host: str) -> None:
        with suppress(NavigatedAway, CamoufoxError):
            node = (await target.call("DOM.describeNode", session, objectId=host))["node"]
            for root in node.get("shadowRoots", ()):
                if root["shadowRootType"] == "closed":
                    roots.append(root["backendNodeId"])

    async with trio.open_nursery() as nursery:
        for each in listed["result"]:
            if each["name"].isdecimal():
                nursery.start_soon(check, each["value"]["objectId"])
    if not roots:
        return False
    world = await target.call("Page.createIsolatedWorld", session, frameId=frame, worldName="cfx")
    is_any_exposed = False
    for root in roots:
        found = await target.call(
            "DOM.resolveNode",
            session,
            backendNodeId=root,
            executionContextId=world["executionContextId"],
        )
        # There is no handle for a node of another origin.
        if handle := found["object"].get("objectId"):
            exposed = await target.call(
                "Runtime.callFunctionOn", session, objectId=handle, functionDeclaration=_EXPOSE
            )
            is_any_exposed |= exposed["result"].get("value") is True
    return is_any_exposed
