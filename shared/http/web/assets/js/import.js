// Importing links from a CSV file.

import { onSubmit } from "./action.js";
import { api, bytesOf, Problem, sleep } from "./api.js";
import { byId, find, h } from "./dom.js";
import { queryOf } from "./form.js";
import { count } from "./format.js";

/**
 * @typedef {object} Report
 * @property {string} format
 * @property {number} created
 * @property {number} present
 * @property {{line: number, reason: string}[]} [refused]
 * @property {string[]} [notes]
 * @property {number} [next_line] where to carry on, when the server ran out of time
 * @property {number} [retry_after]
 */

/** @param {() => Promise<void>} onImported */
export function offerImport(onImported) {
  const form = find("#import", HTMLFormElement);
  find("#timezone", HTMLInputElement).value = Intl.DateTimeFormat().resolvedOptions().timeZone;
  // Links may have been created even if it fails.
  onSubmit(form, () => importFile(form).finally(onImported), "csv");
}

/** Returns a copy of the chosen file, so that every request of one import sends the same bytes. */
async function readChosenFile() {
  const picker = find("#csv", HTMLInputElement);
  const file = picker.files?.[0];
  if (!file) throw new Problem("Choose a file first.");
  try {
    return new Blob([await bytesOf(file)], { type: "application/octet-stream" });
  } catch (error) {
    picker.value = "";
    throw error;
  }
}

/** @param {HTMLFormElement} form */
async function importFile(form) {
  byId("import-report").replaceChildren();
  const body = await readChosenFile();
  const query = queryOf(form);
  let [created, present] = [0, 0];
  /** @type {string[]} */
  const rejected = [];
  byId("import-report").replaceChildren("Reading the file…");
  for (;;) {
    /** @type {Report} */
    const report = await api("POST", `import?${query}`, { body, timeout: 120 }).catch((error) => {
      if (!query.has("from_line")) byId("import-report").replaceChildren();
      throw error;
    });
    created += report.created;
    present += report.present;
    for (const { line, reason } of report.refused ?? []) rejected.push(`Line ${line}: ${reason}`);
    const outcome = `${count(created, "link")} ${query.has("dry_run") ? "would be imported" : "imported"}`;
    const summary = `Read as ${report.format}: ${outcome}, ${present} already here, ${rejected.length} refused${report.next_line ? " so far…" : "."}`;
    const remarks = h("ul", { className: "hint" });
    for (const remark of [...(report.notes ?? []), ...rejected]) remarks.append(h("li", {}, remark));
    byId("import-report").replaceChildren(h("p", {}, summary), remarks);
    if (!query.has("from_line")) byId("import-report").firstElementChild?.scrollIntoView({ block: "center" });
    if (!report.next_line) return;
    query.set("from_line", String(report.next_line));
    await sleep(report.retry_after ?? 0);
  }
}
