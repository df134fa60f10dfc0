// Draws the home page's attached file, and how much of it is stored.

import { byId, find, h } from "./dom.js";
import { size } from "./format.js";

const bar = find("progress", HTMLProgressElement);

/** @param {File | undefined} file */
export function showAttachment(file) {
  byId("file-name").textContent = file?.name ?? "";
  byId("file-size").textContent = size(file?.size ?? 0);
  const thumbnail = file && /^image\/(png|jpeg|gif|webp|avif)$/.test(file.type);
  byId("attachment").firstElementChild?.replaceWith(
    thumbnail ? h("img", { src: URL.createObjectURL(file), alt: "" }) : h("span", { className: "badge i-file" }),
  );
}

/**
 * @param {number} stored
 * @param {number} total 0 while nothing is being sent
 */
export function showProgress(stored, total) {
  Object.assign(bar, { max: total || 1, value: stored });
  if (total && !stored) bar.removeAttribute("value"); // it is indeterminate until the first part is stored
  byId("transferred").textContent = total ? `${size(stored)} of ${size(total)}` : "";
  byId("retrying").hidden = true;
}

export const showRetrying = () => byId("retrying").removeAttribute("hidden");

export function showStopped() {
  if (bar.position < 0) bar.value = 0;
  byId("retrying").hidden = true;
}
