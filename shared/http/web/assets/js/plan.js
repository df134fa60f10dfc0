// Says how long the item that the home page is about to make will last, and who can open it when.

import { find } from "./dom.js";
import { expiry, relative } from "./format.js";

/** @typedef {{kind: string, anonymousBytes: number}} Planned anonymousBytes is a paste's size if it will have no owner */

/**
 * @param {HTMLFormElement} form
 * @param {Planned} planned
 */
export function describePlan(form, planned) {
  const input = (/** @type {string} */ name) => find(`[name=${name}]`, HTMLInputElement, form);
  const starts = Date.parse(input("starts").value);
  return [
    input("paused").checked && "paused",
    starts > Date.now() && `opens ${relative(starts)}`,
    describeEnd(form, planned, Math.max(starts || 0, Date.now())),
    input("burn").checked && "opens once",
  ].flatMap((fact) => fact || []);
}

/**
 * Follows the server's rules: a chosen life counts from now, and the default one from the start.
 * @param {HTMLFormElement} form
 * @param {Planned} planned
 * @param {number} start
 */
function describeEnd(form, { kind, anonymousBytes }, start) {
  const life = find("[name=expires]", HTMLSelectElement, form).value;
  if (life === "date") {
    const date = find("#expires-on", HTMLInputElement, form).value;
    return date ? expiry(date) : "choose the date when it expires";
  }
  const { pasteLife, large, largeLife } = form.dataset;
  const after = (/** @type {number} */ moment, seconds = "") => moment + 1000 * (Number.parseInt(seconds, 10) || Infinity);
  let end = after(Date.now(), life);
  if (life === "" && kind === "paste") {
    end = Math.min(after(start, pasteLife), anonymousBytes > Number(large) ? after(Date.now(), largeLife) : Infinity);
  }
  return expiry(end < Infinity ? end : null);
}
