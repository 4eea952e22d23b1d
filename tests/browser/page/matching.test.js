// test_scripts.py runs this file.

import assert from "node:assert/strict";
import { test } from "node:test";
import { fold } from "../../../camoufoxd/browser/page/scripts/acting/matching.js";

test("text matches however its quotes, dashes, spaces and case are typed", () => {
  assert.equal(fold(" Don’t\u00a0“Re\u00adnew”\n– ＮＯＷ\u200b "), `don't "renew" - now`);
});

test("accents still tell words apart", () => {
  assert.equal(fold("Cafe\u0301"), fold("CAFÉ"));
  assert.notEqual(fold("Café"), fold("Cafe"));
});
