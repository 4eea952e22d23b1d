"""Key names as people write them, and the codes that a browser needs for each."""

import re

from msgspec import Struct

from camoufox_client.wire import CamoufoxError

# As the DevTools protocol counts them.
MODIFIER_BITS = {"Alt": 1, "Control": 2, "Meta": 4, "Shift": 8}
# Windows virtual key codes, which pages see as `keyCode`.
MODIFIER_CODES = {"Alt": 18, "Control": 17, "Meta": 91, "Shift": 16}
_KEY_CODES = {
    "Backspace": 8,
    "Tab": 9,
    "Enter": 13,
    "Escape": 27,
    "Space": 32,
    "PageUp": 33,
    "PageDown": 34,
    "End": 35,
    "Home": 36,
    "ArrowLeft": 37,
    "ArrowUp": 38,
    "ArrowRight": 39,
    "ArrowDown": 40,
    "Insert": 45,
    "Delete": 46,
    **{f"F{n}": 111 + n for n in range(1, 13)},
}
_PUNCTUATION_CODES = {";": 186, "=": 187, ",": 188, "-": 189, ".": 190, "/": 191}
_SPELLINGS = {name.lower(): name for name in [*_KEY_CODES, *MODIFIER_BITS]} | {
    "return": "Enter",
    "esc": "Escape",
    "del": "Delete",
    "ctrl": "Control",
    "cmd": "Meta",
    "command": "Meta",
    "option": "Alt",
    "left": "ArrowLeft",
    "up": "ArrowUp",
    "right": "ArrowRight",
    "down": "ArrowDown",
    " ": "Space",
}


class Chord(Struct, frozen=True):
    """A key, and the modifier keys that are held down with it."""

    modifiers: tuple[str, ...]
    key: str

    def __str__(self) -> str:
        return "+".join([*self.modifiers, self.key])

    @property
    def key_code(self) -> int:
        if self.key in _KEY_CODES or self.key in _PUNCTUATION_CODES:
            return (_KEY_CODES | _PUNCTUATION_CODES)[self.key]
        return ord(self.key.upper()) if self.code else 0

    @property
    def code(self) -> str:
        if self.key in _KEY_CODES:
            return self.key
        prefix = "Digit" if self.key.isdigit() else "Key"
        return f"{prefix}{self.key.upper()}" if re.fullmatch("[A-Za-z0-9]", self.key) else ""

    @property
    def is_paste(self) -> bool:
        if self.key == "Insert":
            return "Shift" in self.modifiers
        return self.key.lower() == "v" and self._is_shortcut

    @property
    def is_clipboard_key(self) -> bool:
        """Whether it may copy, cut or paste."""
        if self.key in ("Insert", "Delete"):
            return bool(self.modifiers)
        return self.key.lower() in ("c", "x", "v") and self._is_shortcut

    @property
    def _is_shortcut(self) -> bool:
        return "Control" in self.modifiers or "Meta" in self.modifiers

    @property
    def text(self) -> str:
        """What pressing it types."""
        if set(self.modifiers) - {"Shift"}:
            return ""
        return {"Enter": "\r", "Space": " "}.get(self.key, self.key if len(self.key) == 1 else "")


def parse_chord(written: str) -> Chord:
    # The last character always belongs to the key, so that "+" and "Control++" work.
    *modifiers, key = written[:-1].split("+")
    key += written[-1:]
    key = _SPELLINGS.get(key.lower(), key)
    modifiers = [_SPELLINGS.get(name.lower(), name) for name in modifiers]
    is_character = len(key) == 1 and key.isascii() and key.isprintable()
    if not (is_character or key in _KEY_CODES) or not set(modifiers) <= set(MODIFIER_BITS):
        raise CamoufoxError(
            "unsupported",
            "`key` must be one key, such as Enter, Tab, Escape, ArrowDown, a or Control+a. "
            "Use the `type` action for text.",
        )
    return Chord(tuple(modifiers), key)


def parse_modifiers(written: str) -> tuple[str, ...]:
    names = [_SPELLINGS.get(name.strip().lower(), "") for name in written.split("+")]
    if not set(names) <= set(MODIFIER_BITS):
        raise CamoufoxError(
            "unsupported",
            "With a click, `key` is Control, Shift, Alt or Meta, or several: Control+Shift.",
        )
    return tuple(dict.fromkeys(names))
