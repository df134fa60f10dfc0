// The uploads that this browser has begun and not finished.

import { api, hasStatus, isTransient, itemPath } from "./api.js";
import { hashKey } from "./e2e.js";
import { pendingUploads, remember } from "./storage.js";

/** @import {Item} from "./api.js" */
/** @import {PendingUpload} from "./storage.js" */

const uploadTTLMs = 24 * 60 * 60 * 1000;

/** @param {File} file */
export const fingerprint = ({ name, size, lastModified }) => JSON.stringify([name, size, lastModified]);

/** Returns the uploads that the server has not yet given up on. */
export function listUploads() {
  for (const { id, begun } of pendingUploads.all()) if (Date.now() - begun > uploadTTLMs) pendingUploads.remove(id);
  return pendingUploads.all();
}

/** @param {File} file */
export const findUpload = (file) =>
  listUploads().find((upload) => !upload.cancelled && !upload.link && upload.file === fingerprint(file));

/**
 * An encrypted upload can go on only while its key is in the fragment.
 * @param {PendingUpload} upload
 */
export const canResume = async ({ sealed }) => !sealed || sealed.keyHash === (await hashKey(location.hash.slice(1)));

/**
 * Reports whether this very upload is remembered, and not a later one of the same name.
 * @param {PendingUpload} upload
 */
export const isRemembered = ({ id, begun }) => pendingUploads.get(id)?.begun === begun;

/** @param {PendingUpload} upload */
export function forgetUpload(upload) {
  if (isRemembered(upload)) pendingUploads.remove(upload.id);
}

/**
 * Reports whether an error means that the upload is no more. A token is rejected once its name belongs to another item.
 * @param {PendingUpload} upload
 * @param {unknown} error
 */
export const isGone = ({ token }, error) => hasStatus(error, 404) || (token !== undefined && hasStatus(error, 401));

/**
 * Deletes an upload. Until the server has confirmed or rejected that, it is remembered as cancelled.
 * @param {PendingUpload} upload
 */
export async function discardUpload(upload) {
  const { id, token, ref } = upload;
  if (isRemembered(upload)) pendingUploads.put({ ...upload, cancelled: true });
  try {
    // By its name alone, another item might be deleted. The server drops the upload within a day.
    if (token || ref) await api("DELETE", itemPath(id), { token, ref, timeout: 10 });
  } catch (error) {
    if (!isTransient(error) && isRemembered(upload)) pendingUploads.put({ ...upload, cancelled: false });
    if (!isGone(upload, error)) throw error;
  }
  forgetUpload(upload);
}

/**
 * Brings what is remembered of an upload up to date with the server, and reports whether it may still be unfinished.
 * @param {PendingUpload} upload
 */
export async function checkUpload(upload) {
  const { id, token, ref } = upload;
  try {
    /** @type {Item} */
    const item = await api("GET", `uploads/${encodeURIComponent(id)}`, { token, ref, timeout: 10 });
    // Only the last response was lost. By its name alone, though, this might be another item.
    if (item.state === "ready" && (token || ref) && isRemembered(upload)) {
      remember(item, token);
      pendingUploads.put({ ...upload, ...pendingUploads.get(id), link: item.short_url });
    }
  } catch (error) {
    if (isGone(upload, error)) forgetUpload(upload);
  }
  return isRemembered(upload) && !pendingUploads.get(id)?.link;
}
