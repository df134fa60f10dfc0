// A paste's text on the server, read and written through encryption when there is a key.

import { api, itemPath, kindPath, maxTextBytes, Problem, pagePath, request, textOf } from "./api.js";
import { base64Of, decryptFile, encryptFile } from "./e2e.js";
import { size } from "./format.js";

/** @import {Item} from "./api.js" */
/** @import {Secrets} from "./item.js" */
/** @typedef {{revision: number, text: string}} Version */

/** More is read than is saved, so that a text which a merge or another program has grown can be shortened or restored. */
export const maxReadBytes = 4 * maxTextBytes;

export class PasteDocument {
  /** The file name inside the ciphertext, which each save carries on. */
  #name = "";
  #key;

  /**
   * @param {Item} item
   * @param {Secrets} secrets
   */
  constructor(item, { token, key }) {
    this.item = item;
    this.call = { token, ref: item.ref };
    this.#key = item.encrypted ? key : undefined;
  }

  async latestRevision() {
    /** @type {Item} */
    const { revision } = await api("GET", itemPath(this.item.id), this.call);
    return revision;
  }

  /**
   * @param {number} revision
   * @returns {Promise<Version>}
   */
  async read(revision) {
    // The range stops one byte past what can be edited, and keeps the read from counting as a visit.
    const headers = { Range: `bytes=0-${maxReadBytes}` };
    let content = await request("GET", `${pagePath(this.item.id)}/raw?revision=${revision}`, { ...this.call, headers });
    if (this.#key && content.size <= maxReadBytes) ({ name: this.#name, content } = await decryptFile(content, this.#key));
    const text = await textOf(content, maxReadBytes);
    if (text !== undefined) return { revision, text };
    throw new Problem(`Revision ${revision} is too large to open here, or is not UTF-8 text.`, { status: 415 });
  }

  /**
   * Saves text that began as the base revision, and returns what the server then holds.
   * @param {string} text
   * @param {number} base_revision
   * @returns {Promise<Version>}
   */
  async write(text, base_revision) {
    const blob = new Blob([text]);
    if (blob.size > maxTextBytes) {
      const excess = size(blob.size - maxTextBytes);
      throw new Problem(`The editor saves up to ${size(maxTextBytes)}. Shorten the text by ${excess}.`, { status: 413 });
    }
    if (text.includes("\0")) throw new Problem("The text holds a NUL character, which only files may.", { status: 400 });
    const content_base64 = await base64Of(this.#key ? await encryptFile(blob, this.#name, this.#key) : blob);
    /** @type {Item} */
    const { revision, content } = await api("PATCH", kindPath(this.item), {
      ...this.call,
      body: { content_base64, base_revision },
    });
    // Only the server knows what the text was merged with, and it never merges ciphertext.
    if (this.#key) return { revision, text };
    return content === undefined ? this.read(revision) : { revision, text: content };
  }
}
