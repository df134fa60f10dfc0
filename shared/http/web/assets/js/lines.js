// Links to lines: #L4, or #L4-L12 for a range.

import { find } from "./dom.js";

/**
 * Lets lines be chosen by their numbers, with Shift for a range, or by typing.
 * @param {HTMLElement} code
 * @param {"hash" | "search"} part of the address that holds the choice; a key may have taken the fragment
 */
export function linkLines(code, part) {
  const input = find("#lines", HTMLInputElement);
  let anchor = 0;

  /** @param {number[]} ends */
  function mark(ends) {
    for (const line of code.querySelectorAll(".chosen")) line.classList.remove("chosen");
    const lines = [...code.querySelectorAll(":scope > [id]")].slice(Math.min(...ends) - 1, Math.max(...ends));
    for (const line of lines) line.classList.add("chosen");
    return lines[0];
  }

  /** @param {number[]} ends */
  function choose(ends) {
    const url = new URL(location.href);
    url[part] = ends.map((line) => `L${line}`).join("-");
    history.replaceState(null, "", url);
    return mark(ends);
  }

  function follow() {
    if (!/^.L\d+(-L?\d+)?$/.test(location[part])) return;
    const ends = parse(location[part]);
    anchor = ends[0] ?? 0;
    input.value = ends.join("-");
    document.getElementById("view-source")?.click();
    mark(ends)?.scrollIntoView();
  }

  code.addEventListener("mousedown", (event) => {
    const line = event.target;
    if (!(line instanceof HTMLElement) || line.parentElement !== code || !line.id) return;
    if (event.offsetX > Number.parseFloat(getComputedStyle(line).paddingLeft)) return;
    event.preventDefault(); // Shift would select text
    if (!event.shiftKey || !anchor) anchor = Number(line.id.slice(1));
    const ends = parse(`${anchor}-${line.id}`);
    input.value = ends.join("-");
    choose(ends);
  });
  input.onchange = () => choose(parse(input.value))?.scrollIntoView({ block: "nearest" });
  addEventListener("hashchange", follow);
  follow();
}

/**
 * Returns no line, one, or the two ends of a range in order.
 * @param {string} text
 */
const parse = (text) =>
  [
    ...new Set(
      text
        .match(/[1-9]\d*/g)
        ?.slice(0, 2)
        .map(Number),
    ),
  ].sort((a, b) => a - b);
