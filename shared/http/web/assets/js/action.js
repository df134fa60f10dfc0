// Running what a button or a form asks for: once at a time, and with its failure shown.

import { h, toast } from "./dom.js";
import { clearErrors, describeError, showFormError } from "./errors.js";

// By the second half of a double click, another control may have moved under the pointer.
addEventListener(
  "click",
  (event) => {
    if (event.detail < 2 || !(event.target instanceof Element && event.target.closest("button, a.button"))) return;
    event.preventDefault();
    event.stopPropagation();
  },
  { capture: true },
);

/**
 * Runs action, unless another of the same scope is under way.
 * @param {Element} scope
 * @param {() => unknown} action
 */
async function exclusively(scope, action) {
  if (scope.hasAttribute("data-busy")) return;
  scope.toggleAttribute("data-busy", true);
  try {
    await action();
  } finally {
    scope.toggleAttribute("data-busy", false);
  }
}

/**
 * Runs an action that no control stands for, and shows its failure.
 * @param {() => unknown} action
 */
export async function attempt(action) {
  try {
    await action();
  } catch (error) {
    toast(...(await describeError(error)));
  }
}

/**
 * Runs action on a click. The buttons of one row of a list take turns.
 * @template {HTMLElement} T
 * @param {T} element
 * @param {() => unknown} action
 */
export function onClick(element, action) {
  element.onclick = () => attempt(() => exclusively(element.closest(".rows > li") ?? element, action));
  return element;
}

/**
 * @param {string} label
 * @param {() => unknown} action
 * @param {string} [className]
 */
export const button = (label, action, className = "quiet") => onClick(h("button", { type: "button", className }, label), action);

/**
 * Runs action on submit. A failure is shown beside its field, and leaves what was typed.
 * @param {HTMLFormElement} form
 * @param {() => unknown} action
 * @param {string} [mainField] takes the errors that name no field of the form
 */
export function onSubmit(form, action, mainField) {
  form.append(h("p", { className: "error", role: "alert" }));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    exclusively(form, () => {
      clearErrors(form);
      return action();
    }).catch((error) => showFormError(form, error, mainField));
  });
}
