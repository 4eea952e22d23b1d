"""The mouse and the keyboard, as DevTools commands."""

from collections.abc import Awaitable, Callable
from contextlib import suppress

import trio

from camoufoxd.browser.chromium.tabs.target import DevToolsTarget
from camoufoxd.browser.interface import Gesture, NavigatedAway
from camoufoxd.browser.page.keys import MODIFIER_BITS, MODIFIER_CODES, Chord
from camoufoxd.browser.page.script import Aim

_DRAG_STEPS = 10
_FRAME_SECONDS = 0.02


async def _send(target: DevToolsTarget, command: str, **params: object) -> None:
    if params.get("modifiers"):
        target.modified_input_at = trio.current_time()
    # The input itself may make the page navigate or close.
    with suppress(NavigatedAway):
        await target.call(f"Input.{command}", None, **params)


async def send_mouse(
    target: DevToolsTarget, phase: str, x: float, y: float, **params: object
) -> None:
    await _send(target, "dispatchMouseEvent", type=f"mouse{phase}", x=x, y=y, **params)


async def point(
    target: DevToolsTarget, gesture: Gesture, aim: Aim, modifiers: tuple[str, ...] = ()
) -> None:
    held = modifier_bits(modifiers)
    button = "right" if gesture == "right_click" else "left"
    try:
        # Some pages watch the keys themselves, instead of reading them from the click.
        await _send_modifiers(target, "rawKeyDown", modifiers, held)
        await send_mouse(target, "Moved", aim.x, aim.y, modifiers=held)
        for count in range({"hover": 0, "double_click": 2}.get(gesture, 1)):
            for phase in ("Pressed", "Released"):
                await send_mouse(
                    target, phase, aim.x, aim.y, button=button, clickCount=count + 1, modifiers=held
                )
    finally:
        with trio.move_on_after(1, shield=True):
            await _send_modifiers(target, "keyUp", modifiers, 0)


def modifier_bits(modifiers: tuple[str, ...]) -> int:
    return sum(MODIFIER_BITS[name] for name in set(modifiers))


async def _send_modifiers(
    target: DevToolsTarget, phase: str, names: tuple[str, ...], held: int
) -> None:
    for name in names:
        key = {"key": name, "code": f"{name}Left", "windowsVirtualKeyCode": MODIFIER_CODES[name]}
        await _send(target, "dispatchKeyEvent", type=phase, modifiers=held, **key)


async def drag(target: DevToolsTarget, start: Aim, find_end: Callable[[], Awaitable[Aim]]) -> None:
    """Moves the mouse. If the browser reports an HTML drag, that is finished with drag events."""
    target.dragged = None
    end = start
    await _send(target, "setInterceptDrags", enabled=True)
    await send_mouse(target, "Moved", start.x, start.y)
    await send_mouse(target, "Pressed", start.x, start.y, button="left", buttons=1, clickCount=1)
    try:
        await send_mouse(target, "Moved", start.x + 3, start.y + 5, button="left", buttons=1)
        end = await find_end()
        # The last point is sent twice: some sortable lists react one move late.
        for step in [*range(1, _DRAG_STEPS + 1), _DRAG_STEPS]:
            x = start.x + (end.x - start.x) * step / _DRAG_STEPS
            y = start.y + (end.y - start.y) * step / _DRAG_STEPS
            if target.dragged:
                break
            await send_mouse(target, "Moved", x, y, button="left", buttons=1)
            await trio.sleep(_FRAME_SECONDS)
        if data := target.dragged:
            for phase in ("dragEnter", "dragOver", "dragOver", "drop"):
                await _send(target, "dispatchDragEvent", type=phase, x=end.x, y=end.y, data=data)
                await trio.sleep(_FRAME_SECONDS)
    finally:
        with trio.move_on_after(1, shield=True):
            await send_mouse(target, "Released", end.x, end.y, button="left", clickCount=1)
            await _send(target, "setInterceptDrags", enabled=False)


async def press(target: DevToolsTarget, chord: Chord) -> None:
    key = {
        "key": " " if chord.key == "Space" else chord.key,
        "code": chord.code,
        "windowsVirtualKeyCode": chord.key_code,
        "modifiers": modifier_bits(chord.modifiers),
    }
    text = chord.text
    await _send(
        target, "dispatchKeyEvent", type="keyDown" if text else "rawKeyDown", text=text, **key
    )
    await _send(target, "dispatchKeyEvent", type="keyUp", **key)
