// Differences between texts, as people read them.

import { diff, toLines } from "./diff.js";
import { h } from "./dom.js";

/**
 * Shows the changes between two texts, with three lines around each.
 * @param {string} before
 * @param {string} after
 */
export function showDiff(before, after) {
  const lines = toLines(before);
  const view = h("pre", { className: "diff", tabIndex: 0 });
  /** @type {(className: string, sign: string, lines: string[]) => void} */
  const show = (className, sign, lines) => {
    if (lines.length > 0) view.append(h("span", { className }, lines.map((line) => sign + line).join("")));
  };
  const hunks = diff(lines, toLines(after));
  let shown = 0;
  for (const [i, { start, end, lines: added }] of hunks.entries()) {
    if (start - 3 > shown) show("c", "", [`⋯ line ${start - 2}`]);
    show("", "  ", lines.slice(Math.max(shown, start - 3), start));
    show("del", "- ", lines.slice(start, end));
    show("add", "+ ", added);
    shown = Math.min(end + 3, hunks[i + 1]?.start ?? Infinity);
    show("", "  ", lines.slice(end, shown));
  }
  if (hunks.length === 0) show("c", "", ["No change."]);
  return view;
}
