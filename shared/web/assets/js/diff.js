// Comparing and merging texts by line. The server cannot do this for
// ciphertext, nor for what is typed while a save is on its way.

/**
 * Lines start to end (exclusive) of the old text become these lines.
 * @typedef {{start: number, end: number, lines: string[]}} Hunk
 */

// Replacing a line costs less than removing one and adding another, so a change among identical lines stays where it was made.
const moves = [
  { removed: 1, added: 1, cost: 3 },
  { removed: 1, added: 0, cost: 2 },
  { removed: 0, added: 1, cost: 2 },
];

// Past this cost the texts count as wholly different, which bounds time and memory.
const maxCost = 4000;

/**
 * Splits text into lines that keep their endings.
 * @param {string} text
 * @returns {string[]}
 */
export const toLines = (text) => text.match(/[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+/g) ?? [];

/**
 * Returns the cheapest changes that turn a into b, by the wavefront algorithm: Myers' with weighted moves.
 * A position is x lines into a and x - k into b, where k is its diagonal.
 * @param {string[]} a
 * @param {string[]} b
 * @returns {Hunk[]}
 */
export function diff(a, b) {
  /** @type {Int32Array[]} for each cost, the furthest x on each diagonal, or -1 */
  const fronts = [];
  /** @type {(cost: number, k: number) => number} */
  const furthest = (cost, k) => {
    const index = k + (cost >> 1);
    return cost < 0 || index < 0 ? -1 : (fronts[cost]?.[index] ?? -1);
  };

  /** @type {(cost: number, k: number, move: typeof moves[number]) => number} the x that a move arrives at, or -1 */
  const arrival = (cost, k, move) => {
    const from = furthest(cost - move.cost, k - move.removed + move.added);
    const x = from + move.removed;
    return from < 0 || x > a.length || x - k > b.length ? -1 : x;
  };

  /** @type {(cost: number, k: number) => Hunk[]} */
  const traceBack = (cost, k) => {
    /** @type {Hunk[]} */
    const hunks = [];
    while (cost > 0) {
      const move = moves.reduce((best, other) => (arrival(cost, k, other) > arrival(cost, k, best) ? other : best));
      const end = arrival(cost, k, move);
      const hunk = { start: end - move.removed, end, lines: b.slice(end - k - move.added, end - k) };
      const next = hunks[0];
      if (next?.start === end) Object.assign(next, { start: hunk.start, lines: [...hunk.lines, ...next.lines] });
      else hunks.unshift(hunk);
      cost -= move.cost;
      k += move.added - move.removed;
    }
    return hunks;
  };

  for (let cost = 0; cost <= maxCost; cost++) {
    const reach = cost >> 1;
    const front = new Int32Array(2 * reach + 1).fill(-1);
    fronts.push(front);
    for (let k = Math.max(-reach, -b.length); k <= Math.min(reach, a.length); k++) {
      let x = cost === 0 ? 0 : -1;
      for (const move of moves) x = Math.max(x, arrival(cost, k, move));
      if (x < 0) continue;
      while (x < a.length && a[x] === b[x - k]) x++;
      front[k + reach] = x;
      if (x === a.length && x - k === b.length) return traceBack(cost, k);
    }
  }
  return [{ start: 0, end: a.length, lines: b }];
}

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
 * Merges two texts that came from one base.
 * @param {string} base
 * @param {string} mine
 * @param {string} theirs
 * @param {(mine: string, theirs: string) => string} resolve decides wherever both changed the same lines
 */
export function merge(base, mine, theirs, resolve) {
  // An added line feed makes the last line like any other, even when it is empty.
  const lines = toLines(`${base}\n`);
  const [ours, others] = [diff(lines, toLines(`${mine}\n`)), diff(lines, toLines(`${theirs}\n`))];
  /** @type {{start: number, end: number, hunks: Hunk[]}[]} */
  const regions = [];
  for (const hunk of [...ours, ...others].sort((p, q) => p.start - q.start || p.end - q.end)) {
    const last = regions.at(-1);
    // Two insertions at one place have no certain order.
    if (last && (hunk.start < last.end || hunk.end === last.start)) {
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
    return { start, end, lines: [my === their ? my : resolve(my, their)] };
  });
  return patch(lines, merged).replace(/\n$/, "");
}
