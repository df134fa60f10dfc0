// End-to-end encryption, in the format of docs/encryption.md.

import { bytesOf, Problem, toBase64 } from "./api.js";

/** @typedef {Uint8Array<ArrayBuffer>} Bytes */

const magic = new TextEncoder().encode("snipe2e\x01");
const saltSize = 16;
const headerSize = magic.length + saltSize;
const pieceSize = 65536;
const nonceSize = 12;
const chunkSize = nonceSize + pieceSize + 16;

/** @param {number} length */
const random = (length) => crypto.getRandomValues(new Uint8Array(length));

/** Returns a key as it is written in a fragment. */
export const newKey = () => toBase64(random(32)).replaceAll("+", "-").replaceAll("/", "_").replace("=", "");

export const newSalt = () => random(saltSize);

const needsHTTPS = "Browsers allow encryption only on pages served over HTTPS.";

/**
 * Returns the key in a link or a fragment, without the punctuation that a sentence around the link may have added.
 * @param {string} text
 */
export const keyIn = (text) =>
  text
    .slice(text.lastIndexOf("#") + 1)
    .trim()
    .replace(/(?:%[\da-f]{2}|[^\w-])+$/i, "");

/**
 * Says why nothing can be decrypted here with this key, or returns "".
 * @param {string} key
 */
export function whyUnreadable(key) {
  if (!crypto.subtle) return needsHTTPS;
  return /^[\w-]{43}$/.test(key) ? "" : "This link lacks its key, the part after the #. Ask the sender for the whole link.";
}

/**
 * Tells keys apart without revealing them.
 * @param {string} key
 */
export async function hashKey(key) {
  return toBase64(new Uint8Array(await subtle().digest("SHA-256", new TextEncoder().encode(key))));
}

function subtle() {
  if (!crypto.subtle) throw new Problem(needsHTTPS);
  return crypto.subtle;
}

/**
 * @param {string} key
 * @param {Bytes} salt
 */
async function deriveKeys(key, salt) {
  const bytes = Uint8Array.from(atob(key.replaceAll("-", "+").replaceAll("_", "/")), (c) => c.charCodeAt(0));
  const secret = await subtle().importKey("raw", bytes, "HKDF", false, ["deriveBits"]);
  const keys = await subtle().deriveBits({ name: "HKDF", hash: "SHA-256", salt, info: magic }, secret, 512);
  return {
    cipher: await subtle().importKey("raw", keys.slice(0, 32), "AES-GCM", false, ["encrypt", "decrypt"]),
    nonce: await subtle().importKey("raw", keys.slice(32), { name: "HMAC", hash: "SHA-256" }, false, ["sign"]),
  };
}

/**
 * @param {number} index
 * @param {number} count of all chunks
 */
function position(index, count) {
  const bytes = new Uint8Array(9);
  new DataView(bytes.buffer).setBigUint64(0, BigInt(index));
  bytes[8] = Number(index === count - 1);
  return bytes;
}

/**
 * Bytes that can be read in any order. A Blob is one.
 * @typedef {{size: number, slice(start: number, end: number): Blob | Promise<Blob>}} Source
 */

/**
 * Returns the ciphertext, produced as it is read so that a large file is never held in memory.
 * @param {Blob} content
 * @param {string} name
 * @param {string} key
 * @param {Bytes} [salt] given only to resume an upload
 * @returns {Promise<Source>}
 */
export async function encryptFile(content, name, key, salt = newSalt()) {
  const keys = await deriveKeys(key, salt);
  const nameBytes = new TextEncoder().encode(name);
  const plaintext = new Blob([Uint8Array.of(nameBytes.length >> 8, nameBytes.length), nameBytes, content]);
  const count = Math.ceil(plaintext.size / pieceSize);

  /**
   * @param {Bytes} piece
   * @param {Bytes} additionalData
   */
  async function encryptPiece(piece, additionalData) {
    const signed = new Uint8Array(additionalData.length + piece.length);
    signed.set(additionalData);
    signed.set(piece, additionalData.length);
    const iv = (await subtle().sign("HMAC", keys.nonce, signed)).slice(0, nonceSize);
    return [iv, await subtle().encrypt({ name: "AES-GCM", iv, additionalData }, keys.cipher, piece)];
  }

  return {
    size: headerSize + plaintext.size + count * (chunkSize - pieceSize),
    async slice(start, end) {
      const first = Math.max(0, Math.floor((start - headerSize) / chunkSize));
      const last = Math.min(count, Math.ceil((end - headerSize) / chunkSize));
      const pieces = await bytesOf(plaintext.slice(first * pieceSize, last * pieceSize));
      /** @type {BlobPart[]} */
      const parts = [magic, salt];
      for (let i = 0; i < last - first; i++) {
        parts.push(...(await encryptPiece(pieces.subarray(i * pieceSize, (i + 1) * pieceSize), position(first + i, count))));
      }
      return new Blob(parts).slice(start - first * chunkSize, end - first * chunkSize);
    },
  };
}

/**
 * Decrypts a whole ciphertext. Blobs let the browser keep a large one on disk.
 * @param {Blob} ciphertext
 * @param {string} key
 */
export async function decryptFile(ciphertext, key) {
  const header = await bytesOf(ciphertext.slice(0, headerSize));
  const count = Math.ceil((ciphertext.size - headerSize) / chunkSize);
  if (count < 1 || magic.some((byte, i) => header[i] !== byte)) {
    throw new Problem("This paste is not in snip's encrypted format.");
  }
  const { cipher } = await deriveKeys(key, header.slice(magic.length));
  const pieces = [];
  for (let i = 0; i < count; i++) {
    const chunk = await bytesOf(ciphertext.slice(headerSize + i * chunkSize, headerSize + (i + 1) * chunkSize));
    const parameters = { name: "AES-GCM", iv: chunk.subarray(0, nonceSize), additionalData: position(i, count) };
    try {
      pieces.push(new Blob([await subtle().decrypt(parameters, cipher, chunk.subarray(nonceSize))]));
    } catch {
      throw new Problem(i === 0 ? "The key in this link does not fit." : "This paste has been damaged.");
    }
  }
  const plaintext = new Blob(pieces);
  const nameEnd = 2 + new DataView(await plaintext.slice(0, 2).arrayBuffer()).getUint16(0);
  return { name: await plaintext.slice(2, nameEnd).text(), content: plaintext.slice(nameEnd) };
}

/**
 * Returns all of a source as the API's content_base64.
 * @param {Source} source
 */
export const base64Of = async (source) => toBase64(await bytesOf(await source.slice(0, source.size)));
