// The opening that this tab last asked for. If its answer never arrives, the same nonce gets the item again.

/** @typedef {{id: string, nonce: string, needsPassword: boolean, until: number}} Opening */

const storageKey = "opening";

/**
 * Where storage is blocked, reloading the page that failed still sends the nonce again.
 * @template T
 * @param {(storage: Storage) => T} use
 */
function withStorage(use) {
  try {
    return use(sessionStorage);
  } catch {
    return undefined;
  }
}

/** @param {Opening} opening */
export const noteOpening = (opening) => withStorage((storage) => storage.setItem(storageKey, JSON.stringify(opening)));

export const forgetOpening = () => withStorage((storage) => storage.removeItem(storageKey));

/**
 * Returns the opening of this item that can still be repeated, if any.
 * @param {string} name
 */
export function unfinishedOpening(name) {
  /** @type {Opening | undefined} */
  const opening = withStorage((storage) => JSON.parse(storage.getItem(storageKey) ?? ""));
  return opening?.id.toLowerCase() === name.toLowerCase() && opening.until > Date.now() ? opening : undefined;
}
