// Sends a file straight to storage in parallel parts, and carries on from those that have arrived.

import { api, bytesOf, hasStatus, Problem, request, retry } from "./api.js";

/** @import {Item} from "./api.js" */
/** @import {Source} from "./e2e.js" */
/** @typedef {{number: number, url: string, headers: Record<string, string>}} Part */
/** @typedef {Item & {part_size: number, parts: Part[]}} Upload */

/**
 * @typedef {object} UploadOptions
 * @property {AbortSignal} signal
 * @property {(stored: number, total: number) => void} onProgress counts only what would survive a lost connection
 * @property {() => void} onRetry
 */

/** How many rounds in a row may store nothing. They take a minute or more. */
const maxFailedRounds = 7;
const idleTimeoutSeconds = 15;

/**
 * Sends whatever a begun upload still lacks, and completes it.
 * @param {{id: string, token?: string, ref?: string}} begun
 * @param {Source} source
 * @param {UploadOptions} options
 * @returns {Promise<Item>}
 */
export async function finishUpload({ id, token, ref }, source, options) {
  const path = `uploads/${encodeURIComponent(id)}`;
  const { signal, onRetry } = options;

  /**
   * @param {number} failures
   * @returns {Promise<Item | undefined>}
   */
  async function round(failures) {
    // What looks like silence may be a very slow line, so the timeout grows.
    const timeout = idleTimeoutSeconds * (1 + failures);
    // Asking again each round also renews signed URLs that have expired.
    /** @type {Upload} */
    const upload = await api("GET", path, { token, ref, signal, timeout });
    if (upload.size !== source.size) throw new Problem("The name now belongs to another item.", { status: 404 });
    if (upload.parts.length > 0) return void (await sendParts(upload, source, timeout, options));
    options.onProgress(source.size, source.size);
    return api("POST", `${path}/complete`, { token, ref, signal });
  }

  for (;;) {
    const item = await retry(round, { tries: maxFailedRounds, signal, onRetry });
    if (item) return item;
  }
}

/**
 * Sends parts until one fails, and throws only if none was stored.
 * @param {Upload} upload
 * @param {Source} source
 * @param {number} timeout
 * @param {UploadOptions} options
 */
async function sendParts({ parts, part_size }, source, timeout, { signal, onProgress }) {
  const start = (/** @type {Part} */ part) => (part.number - 1) * part_size;
  const end = (/** @type {Part} */ part) => Math.min(part.number * part_size, source.size);
  // The server lists the first hundred missing parts, so a full list may not be all of them.
  const listedEnd = parts.length < 100 ? source.size : Math.max(...parts.map(end));
  const before = parts.reduce((sum, part) => sum - (end(part) - start(part)), listedEnd);
  let stored = before;
  onProgress(stored, source.size);

  const queue = [...parts];
  const work = async () => {
    for (let part = queue.shift(); part; part = queue.shift()) {
      await putPart(part, await source.slice(start(part), end(part)), signal, timeout);
      stored += end(part) - start(part);
      onProgress(stored, source.size);
    }
  };
  // A cut wastes every part in flight, so only a file of many parts has more than two.
  const workers = Array.from({ length: source.size > 16 * part_size ? 4 : 2 }, work);
  try {
    await Promise.all(workers);
  } catch (error) {
    queue.length = 0; // the parts in flight may finish, but no more begin
    await Promise.allSettled(workers);
    if (stored === before) throw error;
  }
}

/**
 * @param {Part} part
 * @param {Blob} body
 * @param {AbortSignal} signal
 * @param {number} timeout
 */
async function putPart(part, body, signal, timeout) {
  const setByBrowser = /^(content-length|host)$/i;
  const headers = Object.fromEntries(Object.entries(part.headers).filter(([name]) => !setByBrowser.test(name)));
  try {
    await request("PUT", part.url, { body, headers, signal, timeout });
  } catch (error) {
    if (hasStatus(error, 0)) await bytesOf(body.slice(0, 1)); // an unreadable file looks like a lost connection
    if (!(error instanceof Problem) || hasStatus(error, 0, 507)) throw error;
    throw new Problem(`Storage responded with ${error.status} to a part of the file.`); // worth a fresh URL
  }
}
