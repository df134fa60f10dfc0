// A textarea that others also write in. A browser forgets its undo history when a script changes the text,
// so this keeps its own, which holds only what was done here.

import { editBetween, editsBetween, moveSelection, rebase } from "./edits.js";

/** @import {Edit} from "./edits.js" */
/** @typedef {Edit & {group: number}} Step the steps of one group are undone together */

export class SharedTextarea {
  #area;
  #onChange;
  /** The text before the input that is being reported. */
  #known;
  /** @type {{undo: Step[], redo: Step[]}} */
  #history = { undo: [], redo: [] };
  #group = 0;
  /** The kind of input that would continue the current group. */
  #typing = "none";
  /** Whether an input method is in the middle of a word, which it types a second time if the text is replaced. */
  isComposing = false;

  /**
   * @param {HTMLTextAreaElement} area
   * @param {string} text
   * @param {() => void} onChange is told of changes made here
   */
  constructor(area, text, onChange) {
    this.#area = area;
    this.#onChange = onChange;
    area.value = text;
    this.#known = area.value;
    area.addEventListener("input", (event) => this.#record(event instanceof InputEvent ? event.inputType : ""));
    for (const type of ["compositionstart", "compositionend", "blur"]) {
      area.addEventListener(type, () => {
        this.isComposing = type === "compositionstart";
      });
    }
    area.addEventListener("beforeinput", (event) => {
      if (event.inputType === "historyUndo") this.#undoOrRedo(event, "undo");
      if (event.inputType === "historyRedo") this.#undoOrRedo(event, "redo");
    });
    // With its own history empty, a browser sends no beforeinput for these keys.
    area.addEventListener("keydown", (event) => {
      if (!(event.ctrlKey || event.metaKey) || event.altKey) return;
      // A layout without Latin letters has its shortcuts where QWERTY does.
      const key = (/^[ -~]$/.test(event.key) ? event.key : event.code.replace("Key", "")).toLowerCase();
      if (key === "z") this.#undoOrRedo(event, event.shiftKey ? "redo" : "undo");
      if (key === "y" && event.ctrlKey) this.#undoOrRedo(event, "redo");
    });
  }

  get value() {
    return this.#area.value;
  }

  /**
   * Takes in others' changes, keeping the caret, the selection and what can be undone.
   * @param {string} text
   */
  receive(text) {
    if (text === this.value) return;
    const { selectionStart, selectionEnd, selectionDirection, scrollTop } = this.#area;
    let selection = { start: selectionStart, end: selectionEnd };
    for (const edit of editsBetween(this.value, text)) {
      selection = moveSelection(selection, edit);
      this.#history = { undo: rebase(this.#history.undo, edit), redo: rebase(this.#history.redo, edit) };
    }
    this.#area.value = this.#known = text;
    this.#area.setSelectionRange(selection.start, selection.end, selectionDirection);
    this.#area.scrollTop = scrollTop;
  }

  /**
   * Changes the text as one step that can be undone.
   * @param {string} text
   */
  replace(text) {
    const group = ++this.#group;
    this.#history.redo = [];
    this.#apply(
      editsBetween(this.value, text).map((edit) => ({ ...edit, group })),
      this.#history.undo,
    );
  }

  /** @param {string} inputType */
  #record(inputType) {
    const { start, end, text } = editBetween(this.#known, this.value, this.#area.selectionEnd);
    const last = this.#history.undo.at(-1);
    const continues = inputType === this.#typing && last && start <= last.end && end >= last.start;
    if (!continues) this.#group++;
    this.#typing = /^(insert(Composition)?Text|deleteContent)/.test(inputType) ? inputType : "none";
    this.#history.undo.push({ start, end: start + text.length, text: copyOf(this.#known.slice(start, end)), group: this.#group });
    this.#history.redo = [];
    this.#known = this.value;
    this.#onChange();
  }

  /**
   * @param {Event} event
   * @param {"undo" | "redo"} direction
   */
  #undoOrRedo(event, direction) {
    event.preventDefault();
    const steps = this.#history[direction];
    const group = steps.at(-1)?.group;
    const latest = steps.splice(steps.findLastIndex((step) => step.group !== group) + 1);
    this.#apply(latest.reverse(), this.#history[direction === "undo" ? "redo" : "undo"]);
  }

  /**
   * @param {Step[]} steps
   * @param {Step[]} opposites gains the steps that take these back
   */
  #apply(steps, opposites) {
    let [value, caret] = [this.value, this.#area.selectionEnd];
    for (const { start, end, text, group } of steps) {
      caret = start + text.length;
      opposites.push({ start, end: caret, text: copyOf(value.slice(start, end)), group });
      value = value.slice(0, start) + text + value.slice(end);
    }
    this.#area.value = this.#known = value;
    this.#area.setSelectionRange(caret, caret);
    this.#area.blur(); // gaining the focus brings the caret into view
    this.#area.focus();
    this.#typing = "none";
    this.#onChange();
  }
}

/** A slice keeps the whole of its string alive, and each step has another string. */
const copyOf = (/** @type {string} */ slice) => structuredClone(slice);
