// How content reaches the home page from a fork, or from another app's share sheet.

/** @typedef {{text?: string, name?: string, language?: string, encrypt?: boolean, file?: File}} Draft */

/**
 * Opens the home page with a draft. It travels in the tab's own storage, never in the address.
 * @param {Draft} draft
 */
export function fork(draft) {
  sessionStorage.setItem("fork", JSON.stringify(draft));
  location.assign("/?fork");
}

/**
 * Returns the draft that this page was opened with, and forgets it.
 * @returns {Promise<Draft>}
 */
export async function takeDraft() {
  const source = location.search;
  if (source !== "?fork" && source !== "?shared") return {};
  history.replaceState(null, "", "/");
  if (source === "?fork") {
    const draft = JSON.parse(sessionStorage.getItem("fork") ?? "{}");
    sessionStorage.removeItem("fork");
    return draft;
  }
  const shared = await caches.match("/-/share");
  await caches.delete("share");
  const file = (await shared?.formData())?.get("file");
  return file instanceof File ? { file } : {};
}
