// Calls to the JSON API, as the signed-in user or with an item's token.

/**
 * @typedef {object} Item
 * @property {string} id
 * @property {"link" | "paste"} kind
 * @property {string} short_url
 * @property {string} created_at
 * @property {string | null} expires_at
 * @property {number} revision
 * @property {string[]} [gates]
 * @property {string} [token]
 * @property {string} [ref] names this one item, and never a later holder of its alias
 * @property {boolean} [paused]
 * @property {string} [owner]
 * @property {string} [title]
 * @property {string[]} [tags]
 * @property {string} [starts]
 * @property {number} [views_left]
 * @property {number} [visits]
 * @property {string} [url]
 * @property {string} [name]
 * @property {string} [language]
 * @property {string} [content]
 * @property {string[]} [editors]
 * @property {string} [state]
 * @property {number} [size]
 * @property {string} [content_type]
 * @property {boolean} [encrypted]
 */

/** @typedef {Record<string, string | number | boolean | string[] | null>} Options */

/** The most that the server handles as text. */
export const maxTextBytes = 1 << 20;

/** A refusal, or with status 0 a request that got no answer. */
export class Problem extends Error {
  /**
   * @param {string} message
   * @param {{status?: number, field?: string, retryAfter?: number}} [details]
   */
  constructor(message, { status = 0, field = "", retryAfter = 0 } = {}) {
    super(message);
    this.status = status;
    this.field = field;
    this.retryAfter = retryAfter;
  }
}

/**
 * @param {unknown} error
 * @param {number[]} statuses
 */
export const hasStatus = (error, ...statuses) => error instanceof Problem && statuses.includes(error.status);

/**
 * Reports whether the same request may succeed later.
 * @param {unknown} error
 */
export const isPassing = (error) => hasStatus(error, 0, 408, 429, 500, 502, 503, 504);

export const unreachable = () => new Problem("The server cannot be reached. Check your connection and try again.");

/**
 * @typedef {object} Call
 * @property {string} [token]
 * @property {string} [ref] makes the answer a 404 if the name has passed to another item
 * @property {object} [body] a Blob, a form's fields, or else a value to send as JSON
 * @property {Record<string, string>} [headers]
 * @property {AbortSignal} [signal]
 * @property {number} [timeout] for how many seconds no byte may move before the connection counts as lost
 */

/**
 * Returns a successful response, whose body has all arrived, or throws a Problem.
 * @param {string} method
 * @param {string} url
 * @param {Call} [call]
 */
export async function request(method, url, call = {}) {
  const response = await send(method, url, call);
  if (response.ok) return response;
  const { status, headers } = response;
  const { message, detail, field } = await response.json().catch(() => ({})); // a proxy's errors are not JSON
  const retryAfter = Number(headers.get("Retry-After")) || 0;
  throw new Problem(message ?? detail ?? `The server answered ${status}.`, { status, field, retryAfter });
}

/**
 * Uses XMLHttpRequest, since fetch cannot tell a slow upload from a silent one.
 * @param {string} method
 * @param {string} url
 * @param {Call} call
 * @returns {Promise<Response>}
 */
function send(method, url, { token, ref, body, headers, signal, timeout = 30 }) {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const xhr = Object.assign(new XMLHttpRequest(), { responseType: "blob" });
    const abort = () => xhr.abort();
    let watchdog = 0;
    const keepAlive = () => {
      clearTimeout(watchdog);
      watchdog = setTimeout(abort, 1000 * timeout);
    };
    xhr.open(method, url);
    for (const [name, value] of Object.entries({ ...headers, Authorization: token && `Bearer ${token}`, "X-Ref": ref })) {
      if (value) xhr.setRequestHeader(name, value);
    }
    xhr.onloadstart = xhr.onprogress = keepAlive;
    if (body) xhr.upload.onprogress = keepAlive;
    xhr.onloadend = () => {
      clearTimeout(watchdog);
      signal?.removeEventListener("abort", abort);
      if (xhr.status === 0) reject(signal?.aborted ? signal.reason : unreachable());
      else resolve(responseOf(xhr));
    };
    signal?.addEventListener("abort", abort);
    xhr.send(body instanceof Blob || body instanceof URLSearchParams ? body : JSON.stringify(body));
  });
}

/** @param {XMLHttpRequest} xhr */
function responseOf(xhr) {
  const headers = new Headers();
  for (const [, name = "", value = ""] of xhr.getAllResponseHeaders().matchAll(/^(.+?): (.*)$/gm)) headers.append(name, value);
  return new Response(xhr.response?.size ? xhr.response : null, { status: xhr.status, headers });
}

/**
 * Repeats an operation while it fails in a way that may pass. It must be safe to repeat.
 * @template T
 * @param {(failures: number) => Promise<T>} operation
 * @param {{tries?: number, signal?: AbortSignal, onRetry?: (error: unknown) => void}} [options]
 * @returns {Promise<T>}
 */
export async function retry(operation, { tries = 4, signal, onRetry } = {}) {
  for (let failures = 0; ; failures++) {
    try {
      return await operation(failures);
    } catch (error) {
      if (!isPassing(error) || failures + 1 >= tries) throw error;
      onRetry?.(error);
      await sleep(Math.min(Math.max(2 ** failures, error instanceof Problem ? error.retryAfter : 0), 30), signal);
    }
  }
}

/**
 * @template T
 * @param {string} method
 * @param {string} path under /api/v1/
 * @param {Call} [call]
 * @returns {Promise<T>}
 */
export const api = async (method, path, call) => (await request(method, `/api/v1/${path}`, call)).json();

/**
 * Deletes something, and is content if it has already gone.
 * @param {string} path under /api/v1/
 * @param {Call} [call]
 */
export async function apiDelete(path, call) {
  try {
    await api("DELETE", path, call);
  } catch (error) {
    if (!hasStatus(error, 404)) throw error;
  }
}

export const newIdempotencyKey = () => toBase64(crypto.getRandomValues(new Uint8Array(18)));

/** The last create that was not seen to succeed, and so may have. */
let unconfirmed = { request: "", key: "" };

/**
 * Makes an item. Sending the same again after a failure makes no second one.
 * @param {"urls" | "paste" | "uploads"} path
 * @param {object} body
 * @returns {Promise<Item>}
 */
export async function createItem(path, body) {
  const request = path + JSON.stringify(body);
  if (unconfirmed.request !== request) {
    unconfirmed = { request, key: newIdempotencyKey() };
  }
  const item = await api("POST", path, { body, headers: { "Idempotency-Key": unconfirmed.key } });
  unconfirmed = { request: "", key: "" };
  return item;
}

/** @param {string} id */
export const itemPath = (id) => `items/${encodeURIComponent(id)}`;

/** @param {Item} item */
export const kindPath = ({ kind, id }) => `${kind === "link" ? "urls" : "paste"}/${encodeURIComponent(id)}`;

/** @param {string} id */
export const pagePath = (id) => `/p/${encodeURIComponent(id)}`;

/** @param {Uint8Array} bytes */
export const toBase64 = (bytes) => btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));

/** A browser refuses to read a file that has changed on disk since it was chosen. */
export class UnreadableFile extends Error {
  message = "The file cannot be read. It may have changed or moved since you chose it. Choose it again.";
}

/** @param {Blob} blob */
export async function bytesOf(blob) {
  try {
    return new Uint8Array(await blob.arrayBuffer());
  } catch {
    throw new UnreadableFile();
  }
}

/**
 * Returns the exact text of a blob, or undefined when it is not UTF-8 text of a size to show.
 * @param {Blob} blob
 * @param {number} [limit] in bytes
 */
export async function textOf(blob, limit = maxTextBytes) {
  if (blob.size > limit) return undefined;
  const bytes = await bytesOf(blob);
  try {
    return bytes.includes(0) ? undefined : new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    return undefined;
  }
}

/**
 * Waits, but no longer than until the network returns.
 * @param {number} seconds
 * @param {AbortSignal} [signal]
 */
export async function sleep(seconds, signal) {
  signal?.throwIfAborted();
  const awake = new AbortController();
  await new Promise((resolve) => {
    setTimeout(resolve, 1000 * seconds);
    addEventListener("online", resolve, { signal: awake.signal });
    signal?.addEventListener("abort", resolve, { signal: awake.signal });
  });
  awake.abort();
  signal?.throwIfAborted();
}
