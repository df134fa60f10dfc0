// Comparing and merging texts by line. The server cannot do this for
// ciphertext, nor for what is typed while a save is on its way.

import { certainPositions, likelyPositions, uniqueLines } from "./align.js";

/**
 * Lines start to end (exclusive) of the old text become these lines.
 * @typedef {{start: number, end: number, lines: string[]}} Hunk
 */

/**
 * Splits text into lines that keep their endings.
 * @param {string} text
 * @returns {string[]}
 */
export const toLines = (text) => text.match(/[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+/g) ?? [];

/**
 * Returns the hunks between the lines that are kept.
 * @param {Int32Array} positions where each old line is in b, or -1
 * @param {string[]} b
 */
function hunksAround(positions, b) {
  /** @type {Hunk[]} */
  const hunks = [];
  let [start, next] = [0, 0];
  for (const [end, kept] of [...positions, b.length].entries()) {
    if (kept < 0) continue;
    if (end > start || kept > next) hunks.push({ start, end, lines: b.slice(next, kept) });
    [start, next] = [end + 1, kept + 1];
  }
  return hunks;
}

/**
 * Returns the changes that turn a into b.
 * @param {string[]} a
 * @param {string[]} b
 */
export const diff = (a, b) => hunksAround(likelyPositions(a, b), b);

/**
 * Applies hunks to lines start to end.
 * @param {string[]} lines
 * @param {Hunk[]} hunks
 */
export function patch(lines, hunks, start = 0, end = lines.length) {
  let text = "";
  let at = start;
  for (const hunk of hunks) {
    text += lines.slice(at, hunk.start).join("") + hunk.lines.join("");
    at = hunk.end;
  }
  return text + lines.slice(at, end).join("");
}

/**
 * Returns one side's hunks. A vague one could come from different edits, since it only changes
 * how often lines repeat, or takes a line away to put it elsewhere.
 * @param {string[]} base
 * @param {string[]} changed
 */
function changesOf(base, changed) {
  const [before, after] = [uniqueLines(base), uniqueLines(changed)];
  return hunksAround(certainPositions(base, changed), changed).map((hunk) => {
    const [removed, added] = [new Set(base.slice(hunk.start, hunk.end)), new Set(hunk.lines)];
    const onlyRepeats = removed.size === added.size && [...removed].every((line) => added.has(line));
    const movesOne = [...removed].some((line) => before.has(line) && after.has(line));
    return { ...hunk, vague: onlyRepeats || movesOne, grows: hunk.lines.length > hunk.end - hunk.start };
  });
}

/**
 * Merges two texts that came from one base, by the same rules as the server.
 * @param {string} base
 * @param {string} mine
 * @param {string} theirs
 * @param {(mine: string, theirs: string) => string} resolve decides wherever both changed the same lines, or may have
 */
export function merge(base, mine, theirs, resolve) {
  if (mine === theirs) return mine;
  // An added line feed makes the last line like any other, even when it is empty.
  const lines = toLines(`${base}\n`);
  const [ours, others] = [changesOf(lines, toLines(`${mine}\n`)), changesOf(lines, toLines(`${theirs}\n`))];
  /** @type {{start: number, end: number, hunks: typeof ours}[]} */
  const regions = [];
  for (const hunk of [...ours, ...others].sort((p, q) => p.start - q.start || p.end - q.end)) {
    const last = regions.at(-1);
    // Two insertions at one place have no certain order.
    const meets = hunk.grows && last?.hunks.some(({ end, grows }) => grows && end === hunk.start);
    if (last && (hunk.start < last.end || meets)) {
      last.end = Math.max(last.end, hunk.end);
      last.hunks.push(hunk);
    } else {
      regions.push({ start: hunk.start, end: hunk.end, hunks: [hunk] });
    }
  }
  const merged = regions.map(({ start, end, hunks }) => {
    const version = (/** @type {Hunk[]} */ side) =>
      patch(
        lines,
        hunks.filter((hunk) => side.includes(hunk)),
        start,
        end,
      );
    if (hunks.length === 1) return { start, end, lines: [patch(lines, hunks, start, end)] };
    const [my, their] = [version(ours), version(others)];
    const oneChange = my === their && !hunks.some(({ vague }) => vague);
    return { start, end, lines: [oneChange ? my : resolve(my, their)] };
  });
  return patch(lines, merged).replace(/\n$/, "");
}
