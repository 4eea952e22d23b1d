// Comparing the text that a caller gives with the text of a page.

/**
 * Normalizes text for matching. A caller cannot tell which apostrophe, quote or dash a page has.
 * @param {string} text
 */
export function fold(text) {
  const plain = text
    .normalize("NFKC")
    .replace(/[‘’ʼ`´′]/g, "'")
    .replace(/[“”„]/g, '"')
    .replace(/[‐-―−]/g, "-")
    .replace(/[\u00ad\u200b]/g, "");
  return plain.replace(/\s+/g, " ").trim().toLowerCase();
}
