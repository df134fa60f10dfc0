// Errors in words for people, and where they are shown.

import { hasStatus, Problem, whoAmI } from "./api.js";
import { h } from "./dom.js";

/**
 * Returns an error as a sentence.
 * @param {unknown} error
 */
export function messageOf(error) {
  const message = error instanceof Error ? error.message : String(error);
  return message.replace(/^./, (first) => first.toUpperCase()).replace(/\.?$/, ".");
}

/**
 * Returns an error's sentence. Where another key might help, it adds who is signed in and a way to sign in.
 * @param {unknown} error
 * @returns {Promise<(Node | string)[]>}
 */
export async function describeError(error) {
  if (!hasStatus(error, 401, 403, 413)) return [messageOf(error)];
  const me = await whoAmI({ timeout: 5 }).catch(() => undefined);
  const who = me?.user ? `You are signed in as ${me.user}. ` : me ? "You are not signed in. " : "";
  const signIn = h("a", { href: "/-/sign-in?next=/-/settings", target: "_blank" }, me?.user ? "Use another key" : "Sign in");
  // A new tab leaves this page, and what was typed in it, as it is.
  return [`${messageOf(error)} ${who}`, signIn, " in a new tab, then try again here."];
}

/**
 * Shows an error beside the field that it names, or else beside mainField, or else in the form's last place for errors.
 * @param {HTMLFormElement} form
 * @param {unknown} error
 * @param {string} [mainField]
 */
export async function showFormError(form, error, mainField) {
  const description = await describeError(error);
  for (const field of [error instanceof Problem ? error.field : "", mainField]) {
    const input = field && form.elements.namedItem(field);
    const place = document.getElementById(`${field}-error`);
    if (!(input instanceof HTMLElement) || !place || place.closest("[hidden], :disabled")) continue;
    place.replaceChildren(...description);
    input.ariaInvalid = "true";
    input.closest("details")?.setAttribute("open", "");
    input.focus();
    return place.scrollIntoView({ block: "nearest" }); // the field itself may be hidden
  }
  [...form.querySelectorAll(".error")].at(-1)?.replaceChildren(...description);
}

/** @param {HTMLFormElement} form */
export function clearErrors(form) {
  for (const message of form.querySelectorAll(".error")) message.replaceChildren();
  for (const input of form.querySelectorAll("[aria-invalid]")) input.ariaInvalid = null;
}
