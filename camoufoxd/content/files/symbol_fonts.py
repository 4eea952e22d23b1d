"""What the codes of the fonts Symbol and Wingdings draw. In Symbol, "5 mg" reads 5 μg."""

# Word puts these fonts into the private use area, from here on.
_PRIVATE = 0xF000
SYMBOL = (
    dict(enumerate(" !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_", 0xF020))
    | dict(enumerate("αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼", 0xF061))
    | dict(enumerate("′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…", 0xF0A2))
    | dict(enumerate("⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑", 0xF0C4))
)
_WINGDINGS = dict(enumerate("✗✓☒☑", 0xF0FB)) | {0xF06F: "☐", 0xF0A8: "☐", 0xF0E0: "→"}
FONTS = {"Symbol": SYMBOL, "Wingdings": _WINGDINGS}


def as_drawn(text: str, font: str | None) -> str:
    if font not in FONTS:
        return text
    return "".join(FONTS[font].get(ord(code) | _PRIVATE, code) for code in text)
