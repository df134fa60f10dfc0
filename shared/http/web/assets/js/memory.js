// What this browser remembers: the items that it made without a key, and unfinished uploads.
// Content, passwords and encryption keys are never kept.

/** @import {Item} from "./api.js" */

/**
 * Records under a prefix of localStorage, one entry each so that tabs cannot overwrite one another.
 * Where storage is blocked or full nothing is remembered, and the manage link still works.
 * @template {{id: string}} T
 */
class Shelf {
  /** @param {string} prefix */
  constructor(prefix) {
    this.prefix = prefix;
  }

  /** @returns {T[]} */
  all() {
    const entries = withStorage((storage) => Object.entries(storage)) ?? [];
    return entries.filter(([key]) => key.startsWith(this.prefix)).map(([, value]) => JSON.parse(value));
  }

  /** @param {string} id */
  get(id) {
    /** @type {T | undefined} */
    const record = withStorage((storage) => JSON.parse(storage.getItem(this.prefix + id) ?? ""));
    return record;
  }

  /** @param {T} record */
  put(record) {
    withStorage((storage) => storage.setItem(this.prefix + record.id, JSON.stringify(record)));
  }

  /** @param {string} id */
  remove(id) {
    withStorage((storage) => storage.removeItem(this.prefix + id));
  }
}

/**
 * @template T
 * @param {(storage: Storage) => T} use
 */
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return undefined;
  }
}

/** @typedef {Item & {ended?: number}} RememberedItem ended is when the server first said that it is gone */

/** @type {Shelf<RememberedItem>} */
export const remembered = new Shelf("item:");

/**
 * @typedef {object} Unfinished
 * @property {string} id
 * @property {string} [token]
 * @property {string} [ref]
 * @property {number} begun when, which also tells it from another upload of the same name
 * @property {boolean} [cancelled] and not yet known to be deleted
 * @property {string} [link] set once it is found to have finished, though no page heard so
 * @property {string} name
 * @property {string} file identifies the file's name, size and time
 * @property {{salt: number[], keyHash: string}} [sealed]
 */

/** @type {Shelf<Unfinished>} */
export const unfinished = new Shelf("upload:");

/** What a row of My items needs. */
const keptFields = "id ref kind short_url created_at expires_at starts paused title tags name size encrypted gates views_left";

/**
 * Keeps an item's token, unless it belongs to a user: then signing out must end the access.
 * @param {Item} item
 * @param {string | undefined} token
 */
export function remember(item, token) {
  if (!token || item.owner) return;
  const kept = /** @type {Item} */ (JSON.parse(JSON.stringify(item, keptFields.split(" "))));
  remembered.put({ ...kept, token, url: item.gates ? undefined : item.url }); // a gated target is a secret
}

/**
 * Forgets the item that has this token, and not a later one of the same name.
 * @param {string} id
 * @param {string | undefined} token
 */
export function forget(id, token) {
  if (remembered.get(id)?.token === token) remembered.remove(id);
}

const endedLifeMs = 30 * 24 * 60 * 60 * 1000;

/**
 * Notes that the server no longer has an item. Its token is kept for a while, since a backup may bring the item back.
 * @param {string} id
 * @param {string | undefined} token
 */
export function markEnded(id, token) {
  const item = remembered.get(id);
  if (!item || item.token !== token) return;
  const { ended = Date.now() } = item;
  if (Date.now() - ended > endedLifeMs) remembered.remove(id);
  else remembered.put({ ...item, ended });
}
