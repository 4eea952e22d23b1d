"""Hands closed shadow roots, which only DevTools can reach, to the scripts in our own world."""

from camoufoxd.browser.chromium.tabs.target import DevToolsTarget
from camoufoxd.browser.page.script import stored

# dom.js reads the root from there. A root with only a frame in it, as a captcha has, is left alone.
_EXPOSE = """function () {
  if (!this.querySelector(":not(style, iframe, div)") && !this.textContent.trim()) return false;
  this.host[Symbol.for("cfxClosedRoot")] = this;
  return true;
}"""
# Describes all the hosts in one call.
_WITH_SHADOW_ROOTS = {
    "serialization": "deep",
    "additionalParameters": {"maxNodeDepth": 0, "includeShadowTree": "all"},
}


async def expose_closed_roots(target: DevToolsTarget, session: str, frame: str) -> bool:
    """Checks the hosts that the last capture listed. Returns whether any had such a root."""
    world = await target.world_in(session, frame)
    hosts = await target.call(
        "Runtime.evaluate",
        session,
        expression=stored("hosts"),
        contextId=world,
        serializationOptions=_WITH_SHADOW_ROOTS,
    )
    roots = []
    for host in hosts["result"].get("deepSerializedValue", {}).get("value", []):
        root = (host["value"].get("shadowRoot") or {}).get("value", {})
        if root.get("mode") == "closed":
            roots.append(root["backendNodeId"])
    is_any_exposed = False
    for root in roots:
        found = await target.call(
            "DOM.resolveNode",
            session,
            backendNodeId=root,
            executionContextId=world,
        )
        # There is no handle for a node of another origin.
        if handle := found["object"].get("objectId"):
            exposed = await target.call(
                "Runtime.callFunctionOn", session, objectId=handle, functionDeclaration=_EXPOSE
            )
            is_any_exposed |= exposed["result"].get("value") is True
    return is_any_exposed
