// Turns what IndexedDB can hold into JSON, and back. Whatever JSON lacks becomes [type, ...parts].

/** A value that cannot be written down, such as a key that the browser will not export. */
export class Unkeepable extends Error {}
export class TooLarge extends Error {}

/** @type {any} */
const globals = globalThis;

/** @param {ArrayBufferLike} buffer */
const toBase64 = (buffer) =>
  btoa(Array.from(new Uint8Array(buffer), (byte) => String.fromCharCode(byte)).join(""));

/** @param {string} text */
const fromBase64 = (text) => Uint8Array.from(atob(text), (each) => each.charCodeAt(0)).buffer;

/**
 * @param {any} value
 * @param {{ left: number }} budget About how many more characters may be written.
 * @param {Map<object, number>} seen An object that is met again is written as its number.
 * @returns {Promise<any>}
 */
export async function encode(value, budget, seen = new Map()) {
  const type = Object.prototype.toString.call(value).slice(8, -1);
  const bytes = type === "ArrayBuffer" ? value.byteLength : value instanceof Blob && value.size;
  budget.left -= 8 + (type === "String" ? value.length : (bytes * 4) / 3);
  if (budget.left < 0) throw new TooLarge();
  if (value === null || typeof value === "string" || typeof value === "boolean") return value;
  if (Number.isFinite(value) && !Object.is(value, -0)) return value;
  if (typeof value !== "object") return [typeof value, Object.is(value, -0) ? "-0" : `${value}`];
  if (seen.has(value)) return ["seen", seen.get(value)];
  seen.set(value, seen.size);
  const parts = [];
  for (const part of await partsOf(value, type)) parts.push(await encode(part, budget, seen));
  if (type === "ArrayBuffer") return [type, toBase64(value)];
  if (value instanceof Blob) return [type, toBase64(await value.arrayBuffer()), ...parts];
  return [type, ...parts];
}

/**
 * @param {any} value
 * @param {string} type
 * @returns {Promise<any[]>}
 */
async function partsOf(value, type) {
  if (type === "Object") return Object.entries(value).flat();
  if (type === "Map") return [...value].flat();
  if (type === "Array" || type === "Set") return [...value];
  if (type === "ArrayBuffer") return [];
  if (["Date", "Number", "String", "Boolean"].includes(type)) return [value.valueOf()];
  if (type === "RegExp") return [value.source, value.flags];
  if (type === "Error") return [value.message];
  if (ArrayBuffer.isView(value)) {
    return [value.buffer, value.byteOffset, Reflect.get(value, "length") ?? value.byteLength];
  }
  if (type === "Blob" || type === "File") return [value.type, value.name, value.lastModified];
  if (type === "CryptoKey" && value.extractable) {
    return [await crypto.subtle.exportKey("jwk", value), value.algorithm, value.usages];
  }
  throw new Unkeepable();
}

/**
 * @param {any} written
 * @param {any[]} seen
 * @returns {Promise<any>}
 */
export async function decode(written, seen = []) {
  if (!Array.isArray(written)) return written;
  const [type, ...rest] = written;
  if (type === "undefined") return undefined;
  if (type === "number") return Number(rest[0]);
  if (type === "bigint") return BigInt(rest[0]);
  if (type === "seen") return seen[rest[0]];
  // A container exists before its parts, which may refer to it.
  const container = ["Object", "Map", "Array", "Set"].includes(type) ? new globals[type]() : null;
  const number = seen.push(container) - 1;
  const parts = [];
  for (const part of rest) parts.push(await decode(part, seen));
  seen[number] = container ? fill(container, parts) : await build(type, parts);
  return seen[number];
}

/**
 * @param {any} container
 * @param {any[]} parts
 */
function fill(container, parts) {
  for (const [place, part] of parts.entries()) {
    if (Array.isArray(container)) container.push(part);
    else if (container instanceof Set) container.add(part);
    else if (place % 2 === 0) continue;
    else if (container instanceof Map) container.set(parts[place - 1], part);
    // Not by assignment, which would take a key `__proto__` for the prototype.
    else Object.defineProperty(container, parts[place - 1], { value: part, enumerable: true });
  }
  return container;
}

/**
 * @param {string} type
 * @param {any[]} parts
 */
function build(type, parts) {
  const [first, second, third, fourth] = parts;
  if (type === "ArrayBuffer") return fromBase64(first);
  if (type === "Blob") return new Blob([fromBase64(first)], { type: second });
  if (type === "File") {
    return new File([fromBase64(first)], third, { type: second, lastModified: fourth });
  }
  if (type === "CryptoKey") return crypto.subtle.importKey("jwk", first, second, true, third);
  return new globals[type](...parts);
}
