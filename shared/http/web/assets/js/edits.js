// Edits to a text by character, and how positions and undo steps move when someone else edits it.

import { diff, toLines } from "./diff.js";

/**
 * Characters start to end (exclusive) become this text.
 * @typedef {{start: number, end: number, text: string}} Edit
 */

/** @param {Edit} edit */
const growth = ({ start, end, text }) => text.length - (end - start);

/** @type {(edit: Edit, by: number) => Edit} */
const shifted = (edit, by) => ({ ...edit, start: edit.start + by, end: edit.end + by });

/**
 * Returns the one edit that turns before into after.
 * @param {string} before
 * @param {string} after
 * @param {number} [caret] where the edit ends in after, if known: it tells which of several like characters was typed
 * @returns {Edit}
 */
export function editBetween(before, after, caret = 0) {
  const shorter = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (tail < Math.min(shorter, after.length - caret) && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  while (head < shorter - tail && before[head] === after[head]) head++;
  // Half of a surrogate pair is no character.
  if (head > 0 && /[\uD800-\uDBFF]/.test(before.charAt(head - 1))) head--;
  if (tail > 0 && /[\uDC00-\uDFFF]/.test(before.charAt(before.length - tail))) tail--;
  return { start: head, end: before.length - tail, text: after.slice(head, after.length - tail) };
}

/** @param {string} text */
const toWords = (text) => text.match(/[\p{L}\p{N}]+|./gsu) ?? [];

/**
 * Returns small edits that turn before into after. The last in the text comes first, so none moves the next.
 * @param {string} before
 * @param {string} after
 */
export function editsBetween(before, after) {
  /** @type {(edit: Edit, split: (text: string) => string[]) => Edit[]} */
  const refine = ({ start, end, text }, split) => {
    const pieces = split(before.slice(start, end));
    const offsets = [start];
    for (const piece of pieces) offsets.push(Number(offsets.at(-1)) + piece.length);
    return diff(pieces, split(text)).map((hunk) => ({
      start: Number(offsets[hunk.start]),
      end: Number(offsets[hunk.end]),
      text: hunk.lines.join(""),
    }));
  };
  return refine({ start: 0, end: before.length, text: after }, toLines)
    .flatMap((edit) => refine(edit, toWords))
    .map(({ start, end, text }) => shifted(editBetween(before.slice(start, end), text), start))
    .reverse();
}

/**
 * Returns where a selection is after someone else's edit. It never comes to hold their text, which the next key would delete.
 * @param {{start: number, end: number}} selection
 * @param {Edit} edit
 */
export function moveSelection({ start, end }, edit) {
  // Whole lines that arrive at the caret go above it, so that it stays on its own line.
  const arrivesAtCaret = start === end && edit.start === start && edit.end === start;
  const isBefore = arrivesAtCaret ? edit.text.endsWith("\n") : edit.end <= start;
  if (isBefore) return { start: start + growth(edit), end: end + growth(edit) };
  if (edit.start >= end) return { start, end };
  const caret = Math.max(end, edit.end) + growth(edit);
  return { start: caret, end: caret };
}

/**
 * Returns a stack of undo steps as it must be after someone else's edit. A step that would undo part of theirs is dropped.
 * @template {Edit} Step
 * @param {Step[]} steps the last applies to the text as it was before their edit, and each other to what the next leaves
 * @param {Edit} edit
 */
export function rebase(steps, edit) {
  // Their edit, as it lies in each earlier text in turn.
  let { start, end } = edit;
  let grown = growth(edit);
  /** @type {Step[]} */
  const kept = [];
  for (const step of steps.toReversed()) {
    if (end <= step.start) {
      kept.push({ ...step, ...shifted(step, grown) });
    } else if (step.end <= start) {
      kept.push(step);
      [start, end] = [start + growth(step), end + growth(step)];
    } else {
      // What the dropped step would have undone now counts as part of their edit.
      [start, end] = [Math.min(start, step.start), Math.max(end, step.end) + growth(step)];
      grown -= growth(step);
    }
  }
  return kept.reverse();
}
