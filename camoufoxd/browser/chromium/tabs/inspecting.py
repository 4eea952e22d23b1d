"""What DevTools can tell of a page on request: its console, and its mouse listeners."""

from collections.abc import Iterator
from contextlib import suppress

import trio

from camoufox_client.wire import CamoufoxError
from camoufoxd.browser.chromium.devtools import Params
from camoufoxd.browser.chromium.tabs.target import DevToolsTarget
from camoufoxd.browser.interface import LogLine, NavigatedAway

_MOUSE_EVENTS = frozenset(
    {
        "click",
        "dblclick",
        "contextmenu",
        "mousedown",
        "mouseup",
        "pointerdown",
        "mouseenter",
        "mouseover",
        "drop",
    }
)
# These bound the work on a large page. Elements past them can still be named by text or selector.
_MAX_LISTENERS = 500
_MAX_FRAMES = 10
_FRAME_SECONDS = 1
# How many logged objects are expanded.
_MAX_OBJECTS = 50
# The property is set on our world's wrapper of the element, which the page cannot see.
_MARK = 'function () { this[Symbol.for("cfxListens")] = true }'
_GROUP = "cfx-listeners"


async def console_of(target: DevToolsTarget) -> list[LogLine]:
    """Enables the console events briefly, which makes the browser replay the past messages.

    Leaving them enabled would slow every page, and sites detect that as a sign of a bot.
    """
    events: list[tuple[str, Params]] = []
    target.heard = events
    try:
        with suppress(NavigatedAway):
            for command in ("Runtime.enable", "Log.enable"):
                await target.call(command)
            # A replayed object comes without its contents.
            logged = [value for _, params in events for value in params.get("args", ())]
            for value in [each for each in logged if each.get("type") == "object"][-_MAX_OBJECTS:]:
                if "objectId" in value and value.get("subtype") in (None, "array"):
                    value |= await target.call(
                        "Runtime.getProperties", objectId=value["objectId"], ownProperties=True
                    )
    finally:
        target.heard = None
        for command in ("Runtime.disable", "Log.disable"):
            target.devtools.post(target.session, command)
    return [line for name, params in events if (line := _log_line(name, params))]


def _log_line(name: str, params: Params) -> LogLine | None:
    if name == "Runtime.exceptionThrown":
        thrown = params["exceptionDetails"]
        text = _describe(thrown.get("exception", {})).partition("\n    at ")[0] or thrown["text"]
        return LogLine("uncaught", text[:500] + _source_position(thrown))
    if name == "Runtime.consoleAPICalled":
        text = " ".join(map(_describe, params["args"]))
        return LogLine(params["type"], text[:500] + _source_position(params))
    # Failed requests are known more exactly from the traffic.
    if name == "Log.entryAdded" and (entry := params["entry"])["source"] != "network":
        return LogLine(entry["level"], entry["text"][:500]) if entry["level"] != "verbose" else None
    return None


def _describe(value: Params) -> str:
    if "result" in value:
        own = [each for each in value["result"] if each.get("enumerable")][:10]
        return "{" + ", ".join(f"{p['name']}: {_describe(p.get('value', {}))}" for p in own) + "}"
    return str(value.get("description", value.get("value", "")))


def _source_position(event: Params) -> str:
    frames = event.get("stackTrace", {}).get("callFrames") or [event]
    url = frames[0].get("url") or event.get("url")
    return f" ({url[:300]}:{frames[0].get('lineNumber', 0) + 1})" if url else ""


async def mark_listeners(target: DevToolsTarget) -> None:
    """Marks the elements that have mouse listeners, which scripts cannot find out themselves."""
    with suppress(NavigatedAway):
        # From the page's own world: with a handle from ours, the renderer sometimes crashes.
        root = (await target.call("Runtime.evaluate", expression="document"))["result"]["objectId"]
        # Creates our isolated world, if this document has none yet.
        await target.evaluate(target.session, target.id, "0", by_value=True)
        await _mark_under(target, target.session, root, target.world, target.marked)
        tree = (await target.call("Page.getFrameTree"))["frameTree"]
        frames = dict.fromkeys(_foreign_frames(tree), target.session) | target.frame_sessions
        with trio.move_on_after(_FRAME_SECONDS):
            async with trio.open_nursery() as nursery:
                for frame, session in list(frames.items())[:_MAX_FRAMES]:
                    nursery.start_soon(_mark_in_frame, target, session, frame)


def _foreign_frames(tree: Params) -> Iterator[str]:
    for child in tree.get("childFrames", ()):
        if child["frame"].get("securityOrigin") != tree["frame"].get("securityOrigin"):
            yield child["frame"]["id"]
        yield from _foreign_frames(child)


async def _mark_in_frame(target: DevToolsTarget, session: str, frame: str) -> None:
    """A frame of another origin is captured in a world of its own."""
    with suppress(NavigatedAway, CamoufoxError):
        made = await target.call(
            "Page.createIsolatedWorld", session, frameId=frame, worldName="cfx"
        )
        ours = await target.evaluate(session, frame, "document", by_value=False)
        node = (await target.call("DOM.describeNode", session, objectId=ours))["node"]
        root = await target.call("DOM.resolveNode", session, backendNodeId=node["backendNodeId"])
        world = made["executionContextId"]
        await _mark_under(target, session, root["object"]["objectId"], world, set())


async def _mark_under(
    target: DevToolsTarget, session: str, root: str, world: int | None, marked: set[int]
) -> None:
    async def mark(node: int) -> None:
        marked.add(node)
        with suppress(NavigatedAway, CamoufoxError):
            found = await target.call(
                "DOM.resolveNode",
                session,
                backendNodeId=node,
                executionContextId=world,
                objectGroup=_GROUP,
            )
            # A node of another origin has no handle in this world.
            if handle := found["object"].get("objectId"):
                await target.call(
                    "Runtime.callFunctionOn", session, objectId=handle, functionDeclaration=_MARK
                )

    found = await target.call(
        "DOMDebugger.getEventListeners", session, objectId=root, depth=-1, pierce=True
    )
    target.devtools.post(session, "Runtime.releaseObject", objectId=root)
    nodes = (
        each.get("backendNodeId") for each in found["listeners"] if each["type"] in _MOUSE_EVENTS
    )
    new = [node for node in dict.fromkeys(nodes) if node and node not in marked]
    async with trio.open_nursery() as nursery:
        for node in new[:_MAX_LISTENERS]:
            nursery.start_soon(mark, node)
    target.devtools.post(session, "Runtime.releaseObjectGroup", objectGroup=_GROUP)
