"""From a page's glyphs to its words: fonts, direction of writing, accents and formulas."""
