// The home page's notices about uploads other than the current one, and the cancelling of any.

import { attempt, button } from "./action.js";
import { retry } from "./api.js";
import { byId, h } from "./dom.js";
import { canResume, checkUpload, discardUpload, forgetUpload, listUploads } from "./pending-uploads.js";

/** @import {PendingUpload} from "./storage.js" */

/** @type {PendingUpload | undefined} the form itself shows this one */
let current;
/** What is on show. Drawing it again would take a button from under a click. */
let shown = "";

/** @param {PendingUpload | undefined} upload */
export function setCurrentUpload(upload) {
  current = upload;
  return showNotices();
}

async function showNotices() {
  const others = listUploads().filter(({ begun }) => begun !== current?.begun);
  const state = JSON.stringify([others, location.hash]);
  if (shown === state) return;
  shown = state;
  const notices = await Promise.all(others.map(noticeFor));
  if (shown === state) byId("unfinished").replaceChildren(...notices);
}

/** @param {PendingUpload} upload */
async function noticeFor(upload) {
  const text = h("span", {}, "The upload of ", h("strong", {}, upload.name || "a long text"), ` ${await statusOf(upload)}`);
  const notice = h("div", { className: "notice" }, text);
  if (upload.cancelled) return notice;
  if (upload.link && (await canResume(upload))) {
    text.append(" ", h("a", { href: upload.link + (upload.sealed ? location.hash : "") }, "Open it"));
  }
  const remove = async () => {
    if (upload.link) forgetUpload(upload);
    else if (await checkUpload(upload)) await cancelUpload(upload); // it may have finished, and been shared, since
    await showNotices();
  };
  notice.append(button(upload.link ? "Dismiss" : "Discard", remove, ""));
  return notice;
}

/** @param {PendingUpload} upload */
async function statusOf(upload) {
  if (upload.cancelled) return "is cancelled, but the server has not confirmed it yet. This page keeps asking.";
  if (upload.link) return "has finished, and is in My items.";
  if (!upload.name) return "is unfinished.";
  if (await canResume(upload)) return "is unfinished. Choose the same file to resume it.";
  return "is unfinished, and cannot be resumed: its key was in the address of the page that began it. Choose the file to start again.";
}

/**
 * Deletes an upload, for as long as it takes to reach the server.
 * @param {PendingUpload} upload
 */
const cancelUpload = (upload) =>
  retry(() => discardUpload(upload), { tries: Infinity, onRetry: showNotices }).finally(showNotices);

/**
 * Deletes an upload, but waits for only one try. A notice stands for the rest.
 * @param {PendingUpload} upload
 */
export const abandonUpload = (upload) => discardUpload(upload).catch(() => void attempt(() => cancelUpload(upload)));

addEventListener("storage", showNotices);
for (const upload of listUploads()) {
  attempt(() => (upload.cancelled ? cancelUpload(upload) : checkUpload(upload).then(showNotices)));
}
