// Finding the lines that two texts share, as the server's package merge does.

/** @typedef {{removed: number, added: number}} Move */

// That a replacement is one edit, not two, is what keeps it in place among equal lines.
const replacement = { removed: 1, added: 1 };
const removal = { removed: 1, added: 0 };
const addition = { removed: 0, added: 1 };

// Past this many edits between two anchors no line there counts as kept, which bounds time and memory.
const maxEdits = 2000;

/**
 * Finds the fewest edits that turn a into b, by Ukkonen's algorithm.
 * @param {string[]} a
 * @param {string[]} b
 * @returns {(...preferred: Move[]) => Int32Array} walks back along a shortest way, taking the first move that stays
 *   on one, and gives where each line of a is in b, or -1
 */
function search(a, b) {
  /** @type {Int32Array[]} for each number of edits e and each k from -e to e, the greatest i for which they turn i lines into i + k */
  const reach = [];
  /** @type {(edits: number, k: number) => number} */
  const furthest = (edits, k) => (Math.abs(k) > edits ? -1 : (reach[edits]?.[edits + k] ?? -1));
  const noneKept = () => new Int32Array(a.length).fill(-1);

  /** @param {Move[]} preferred */
  const traceBack = (...preferred) => {
    const positions = noneKept();
    let [i, j, edits] = [a.length, b.length, reach.length - 1];
    while (i > 0 && j > 0) {
      for (const move of preferred) {
        const [toI, toJ] = [i - move.removed, j - move.added];
        const keeps = move === replacement && a[toI] === b[toJ];
        if (!keeps && furthest(edits - 1, toJ - toI) < toI) continue;
        if (keeps) positions[toI] = toJ;
        else edits--;
        [i, j] = [toI, toJ];
        break;
      }
    }
    return positions;
  };

  for (let e = 0; e <= maxEdits && a.length > 0 && b.length > 0; e++) {
    const row = new Int32Array(2 * e + 1).fill(-1);
    reach.push(row);
    for (let k = Math.max(-e, -a.length); k <= Math.min(e, b.length); k++) {
      const end = Math.min(a.length, b.length - k);
      let i = Math.min(end, Math.max(furthest(e - 1, k - 1), furthest(e - 1, k) + 1, furthest(e - 1, k + 1) + 1));
      while (i < end && a[i] === b[i + k]) i++;
      row[e + k] = i;
    }
    if (furthest(e, b.length - a.length) === a.length) return traceBack;
  }
  return noneKept;
}

/**
 * Returns where each line that occurs once is.
 * @param {string[]} lines
 */
export function uniqueLines(lines) {
  /** @type {Map<string, number>} */
  const places = new Map();
  for (const [i, line] of lines.entries()) places.set(line, places.has(line) ? -1 : i);
  return new Map([...places].filter(([, place]) => place >= 0));
}

/** @typedef {{before: number, after: number}} Anchor */

/**
 * Returns the lines that occur once in each text and have not moved: those that are part of every longest
 * sequence of such lines that is in the same order in both. A blank line is too easily typed again.
 * @param {string[]} a
 * @param {string[]} b
 */
function anchors(a, b) {
  const places = uniqueLines(b);
  /** @type {Anchor[][]} pile n holds, by falling place in b, the lines that end a sequence of n + 1 */
  const piles = [];
  for (const [line, before] of uniqueLines(a)) {
    const after = places.get(line);
    if (after === undefined || line.trim() === "") continue;
    let [low, high] = [0, piles.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (Number(piles[middle]?.at(-1)?.after) > after) high = middle;
      else low = middle + 1;
    }
    piles[low] ??= [];
    piles[low]?.push({ before, after });
  }

  // Every longest sequence lies between the earliest and the latest.
  /** @type {Anchor[]} */
  const certain = [];
  let early = { before: a.length, after: b.length };
  let late = early;
  for (const pile of piles.reverse()) {
    early = pile.find(({ after }) => after < early.after) ?? early;
    late = pile.findLast(({ before }) => before < late.before) ?? late;
    if (early === late) certain.push(early);
  }
  return certain.reverse();
}

/**
 * Returns where each line of a is in b, or -1. It trusts the anchors, as patience diff does, and searches between them.
 * @param {string[]} a
 * @param {string[]} b
 * @param {(trace: ReturnType<typeof search>) => Int32Array} choose
 */
function align(a, b, choose) {
  const positions = new Int32Array(a.length).fill(-1);
  let [i, j] = [0, 0];
  for (const { before, after } of [...anchors(a, b), { before: a.length, after: b.length }]) {
    if (before > i) {
      for (const [n, place] of choose(search(a.slice(i, before), b.slice(j, after))).entries()) {
        if (place >= 0) positions[i + n] = j + place;
      }
    }
    if (before < a.length) positions[before] = after;
    [i, j] = [before + 1, after + 1];
  }
  return positions;
}

/**
 * Aligns two texts so that each change is as late as it can be.
 * @param {string[]} a
 * @param {string[]} b
 */
export const likelyPositions = (a, b) => align(a, b, (trace) => trace(addition, removal, replacement));

/**
 * Aligns only the lines that are certainly unchanged. Among equal lines a change has several
 * possible places, all between two extremes, so only what both extremes keep counts as kept.
 * @param {string[]} a
 * @param {string[]} b
 */
export const certainPositions = (a, b) =>
  align(a, b, (trace) => {
    const low = trace(removal, replacement, addition);
    return trace(addition, replacement, removal).map((position, i) => (position === low[i] ? position : -1));
  });
