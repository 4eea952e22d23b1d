// @ts-nocheck
// Facts about HTML's tags, and escaping.

export const VOID = new Set("area base br col embed hr img input source track wbr".split(" "));
export const INLINE = new Set("a b code em i kbd label samp small span strong time".split(" "));

const ESCAPES = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "\r": "&#13;" };
const SPECIAL = /[&<>"\r]/;
export const escapeHtml = (text) =>
  SPECIAL.test(text) ? text.replace(/[&<>"\r]/g, (each) => ESCAPES[each]) : text;
