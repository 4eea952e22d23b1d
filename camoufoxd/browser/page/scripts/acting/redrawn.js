// Follows a field through redraws, in which a page replaces it with a new element.

import { attribute, rootOf, select } from "../dom.js";
import { placeOf } from "./aimed.js";

const NAMING_ATTRIBUTES = ["name", "type", "placeholder", "aria-label"];

/**
 * What tells a form's field from its neighbours.
 * @param {HTMLElement} field
 */
function signatureOf(field) {
  // An editor's blocks get new ids and labels as their text changes.
  if (field.isContentEditable) return "editable";
  const label = /** @type {HTMLInputElement} */ (field).labels?.[0]?.textContent;
  return JSON.stringify([label, ...NAMING_ATTRIBUTES.map((name) => attribute(field, name))]);
}

/**
 * The field's ancestors, from the nearest, each with the place of the child that leads to it.
 * @param {Node} field
 */
function ancestryOf(field) {
  const steps = [];
  for (let node = field; node.parentNode; node = node.parentNode) {
    steps.push({ parent: node.parentNode, place: placeOf(node) });
  }
  return steps;
}

/**
 * Returns a function that gives the field, the element that was drawn in its place, or null.
 * @param {HTMLElement} original
 * @returns {() => HTMLElement | null}
 */
export function follow(original) {
  const root = rootOf(original);
  const id = attribute(original, "id");
  const tag = CSS.escape(original.localName);
  const signature = signatureOf(original);
  const ancestry = ancestryOf(original);
  // An element that was there all along is another field, however alike it looks.
  const others = new WeakSet(select(root, tag));

  function atSamePlace() {
    const nearest = ancestry.findIndex(({ parent }) => parent.isConnected);
    /** @type {ParentNode | undefined} */
    let node = ancestry[nearest]?.parent;
    for (let level = nearest; level >= 0; level--) node = node?.children[ancestry[level].place];
    return node;
  }

  return () => {
    if (original.isConnected) return original;
    const fresh = select(root, tag).filter((each) => each.isConnected && !others.has(each));
    const withSameId = fresh.filter((each) => id && attribute(each, "id") === id);
    const alike = withSameId.length
      ? withSameId
      : fresh.filter((each) => signatureOf(each) === signature);
    if (alike.length === 1) return alike[0];
    const expected = atSamePlace();
    return alike.find((each) => each === expected) ?? null;
  };
}
