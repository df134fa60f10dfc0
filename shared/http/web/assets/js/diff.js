// Comparing and merging texts by line. The server cannot do this for
// ciphertext, nor for what is typed while a save is on its way.

/**
 * Lines start to end (exclusive) of the old text become these lines.
 * @typedef {{start: number, end: number, lines: string[]}} Hunk
 */

// Replacing a line costs less than removing one and adding another, so a change among identical lines stays where it was made.
const replacement = { removed: 1, added: 1, cost: 3 };
const removal = { removed: 1, added: 0, cost: 2 };
const addition = { removed: 0, added: 1, cost: 2 };
const moves = [replacement, removal, addition];

// Past this cost the texts count as wholly different, which bounds time and memory.
const maxCost = 4000;

/**
 * Splits text into lines that keep their endings.
 * @param {string} text
 * @returns {string[]}
 */
export const toLines = (text) => text.match(/[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+/g) ?? [];

/**
 * Finds the cheapest ways to turn a into b, by the wavefront algorithm: Myers' with weighted moves.
 * A position is x lines into a and x - k into b, where k is its diagonal.
 * @param {string[]} a
 * @param {string[]} b
 * @returns {(...preferred: typeof moves) => Int32Array} walks one of them backwards, taking the first move that stays
 *   on one, and gives where each line of a is in b, or -1
 */
function align(a, b) {
  /** @type {Int32Array[]} for each cost, the furthest x on each diagonal, or -1 */
  const fronts = [];
  /** @type {(cost: number, k: number) => number} */
  const furthest = (cost, k) => {
    const index = k + (cost >> 1);
    return cost < 0 || index < 0 ? -1 : (fronts[cost]?.[index] ?? -1);
  };

  /** @type {(cost: number, k: number, move: typeof removal) => number} the x that a move arrives at, or -1 */
  const arrival = (cost, k, move) => {
    const from = furthest(cost - move.cost, k - move.removed + move.added);
    const x = from + move.removed;
    return from < 0 || x > a.length || x - k > b.length ? -1 : x;
  };

  const positions = () => new Int32Array(a.length).fill(-1);

  /** @param {typeof moves} preferred */
  const traceBack = (...preferred) => {
    const found = positions();
    let [x, y, cost] = [a.length, b.length, fronts.length - 1];
    while (x > 0 && y > 0) {
      for (const move of preferred) {
        const [toX, toY] = [x - move.removed, y - move.added];
        const keeps = move === replacement && a[toX] === b[toY];
        if (!keeps && furthest(cost - move.cost, toX - toY) < toX) continue;
        if (keeps) found[toX] = toY;
        else cost -= move.cost;
        [x, y] = [toX, toY];
        break;
      }
    }
    return found;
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
      if (x === a.length && x - k === b.length) return traceBack;
    }
  }
  return positions;
}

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
 * Returns the cheapest changes that turn a into b, each as late as it can be.
 * @param {string[]} a
 * @param {string[]} b
 */
export const diff = (a, b) => hunksAround(align(a, b)(addition, removal, replacement), b);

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
 * Returns hunks outside which every line is certainly unchanged. Among equal lines a change has several
 * possible places, all between two extremes, so only what both extremes keep counts as kept.
 * @param {string[]} a
 * @param {string[]} b
 */
function cautiousDiff(a, b) {
  const trace = align(a, b);
  const [high, low] = [trace(addition, replacement, removal), trace(removal, replacement, addition)];
  const certain = high.map((position, i) => (position === low[i] ? position : -1));
  return hunksAround(certain, b);
}

/** @param {string[]} lines */
function countEach(lines) {
  /** @type {Map<string, number>} */
  const counts = new Map();
  for (const line of lines) counts.set(line, (counts.get(line) ?? 0) + 1);
  return counts;
}

/**
 * Returns one side's hunks. A vague one could come from different edits, since it only changes
 * how often lines repeat, or takes a line away to put it elsewhere.
 * @param {string[]} base
 * @param {string[]} changed
 */
function changesOf(base, changed) {
  const [before, after] = [countEach(base), countEach(changed)];
  return cautiousDiff(base, changed).map((hunk) => {
    const [removed, added] = [new Set(base.slice(hunk.start, hunk.end)), new Set(hunk.lines)];
    const onlyRepeats = removed.size === added.size && [...removed].every((line) => added.has(line));
    const movesOne = [...removed].some((line) => before.get(line) === 1 && after.get(line) === 1);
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
