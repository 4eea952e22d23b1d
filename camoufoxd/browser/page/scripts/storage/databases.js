// Reads an origin's IndexedDB databases as one JSON text, or replaces them by such a text.

import { decode, encode, TooLarge, Unkeepable } from "./cloning.js";

// For each database. Sign-ins are small, and a larger database is a cache that the site refills.
const MAX_CHARS = 4_000_000;
const MAX_RECORDS = 20_000;

/**
 * @typedef {{ name: string, keyPath: any, unique: boolean, multiEntry: boolean }} Index
 * @typedef {{ name: string, keyPath: any, autoIncrement: boolean, indexes: Index[] }} Schema
 * @typedef {{ name: string, version: number, stores: (Schema & { records: any[] })[] }} Saved
 */

/**
 * @template T
 * @param {IDBRequest<T>} request
 * @returns {Promise<T>}
 */
const resultOf = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

/**
 * @param {IDBObjectStore} store
 * @returns {Promise<Schema & { records: any[] }>}
 */
async function readStore(store) {
  if ((await resultOf(store.count())) > MAX_RECORDS) throw new TooLarge();
  const indexes = [...store.indexNames].map((name) => {
    const { keyPath, unique, multiEntry } = store.index(name);
    return { name, keyPath, unique, multiEntry };
  });
  const keys = await resultOf(store.getAllKeys());
  const records = (await resultOf(store.getAll())).map((value, place) => [keys[place], value]);
  const { name, keyPath, autoIncrement } = store;
  return { name, keyPath, autoIncrement, indexes, records };
}

/**
 * @param {string} name
 * @param {Set<string>} leftOut Gains the reason for any record that is left out.
 * @returns {Promise<Saved>}
 */
async function readDatabase(name, leftOut) {
  const opening = indexedDB.open(name);
  // The site has just deleted it, and opening must not make it again.
  opening.onupgradeneeded = () => opening.transaction?.abort();
  const database = await resultOf(opening);
  const names = [...database.objectStoreNames];
  const transaction = names.length ? database.transaction(names) : null;
  // It closes when the transaction ends, so the site's own upgrade never waits for long.
  database.close();
  const stores = [];
  if (transaction) {
    for (const each of names) stores.push(await readStore(transaction.objectStore(each)));
  }
  const budget = { left: MAX_CHARS };
  for (const store of stores) {
    for (const record of store.records.splice(0)) {
      try {
        store.records.push(await encode(record, budget));
      } catch (error) {
        if (!(error instanceof Unkeepable)) throw error;
        leftOut.add("unexportable");
      }
    }
  }
  return { name, version: database.version, stores };
}

/** @param {Saved} saved */
async function writeDatabase({ name, version, stores }) {
  // First, since a transaction ends as soon as it is left waiting.
  for (const store of stores) {
    store.records = await Promise.all(store.records.map((record) => decode(record)));
  }
  const opening = indexedDB.open(name, version);
  opening.onupgradeneeded = () => {
    for (const each of stores) {
      const store = opening.result.createObjectStore(each.name, each);
      for (const index of each.indexes) store.createIndex(index.name, index.keyPath, index);
    }
  };
  const database = await resultOf(opening);
  const names = stores.map((each) => each.name);
  const transaction = names.length ? database.transaction(names, "readwrite") : null;
  database.close();
  if (!transaction) return;
  for (const each of stores) {
    const store = transaction.objectStore(each.name);
    store.clear();
    for (const [key, value] of each.records)
      store.put(value, each.keyPath === null ? key : undefined);
  }
  await new Promise((resolve, reject) => {
    transaction.oncomplete = resolve;
    transaction.onabort = () => reject(transaction.error);
  });
}

/** @param {{ text: string }} request */
export async function replaceAll({ text }) {
  /** @type {Saved[]} */
  const wanted = JSON.parse(text || "[]");
  // One of the same version is refilled, since deleting it would wait for the pages that use it.
  for (const { name = "", version } of await indexedDB.databases()) {
    const stays = wanted.some((each) => each.name === name && each.version === version);
    if (!stays) indexedDB.deleteDatabase(name);
  }
  await Promise.all(wanted.map(writeDatabase));
  return true;
}

/** No databases are the empty text. */
export async function readAll() {
  const saved = [];
  const leftOut = new Set();
  for (const { name = "" } of await indexedDB.databases()) {
    try {
      saved.push(await readDatabase(name, leftOut));
    } catch (error) {
      if (error instanceof TooLarge) leftOut.add("too_large");
      else if (!(error instanceof DOMException && error.name === "AbortError")) throw error;
    }
  }
  return { text: saved.length ? JSON.stringify(saved) : "", leftOut: [...leftOut] };
}
