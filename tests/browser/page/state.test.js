// What survives between calls. test_scripts.py runs this file.

import assert from "node:assert/strict";
import { test } from "node:test";

let calls = 0;
// Each call of a script evaluates its modules anew.
const nextCall = () => import(`../../../camoufoxd/browser/page/scripts/state.js?${calls++}`);

test("state is hidden, made only when needed, and lasts as long as its document", async () => {
  globalThis.document = {};
  const ours = () => Object.getOwnPropertyDescriptor(globalThis, Symbol.for("cfx"));
  assert.equal((await nextCall()).isStored("rows"), false);
  assert.equal(ours(), undefined);

  (await nextCall()).persistent("rows", () => []).push(1);
  assert.deepEqual(
    (await nextCall()).persistent("rows", () => []),
    [1],
  );
  assert.equal(ours().enumerable, false);
  assert.deepEqual(Reflect.ownKeys(document), []);

  globalThis.document = {};
  assert.deepEqual(
    (await nextCall()).persistent("rows", () => []),
    [],
  );
});
