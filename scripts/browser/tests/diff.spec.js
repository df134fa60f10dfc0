import { readFileSync } from "node:fs";
import { expect, test } from "@playwright/test";
import fc from "fast-check";
import { diff, merge, patch, toLines } from "../../../shared/http/web/assets/js/diff.js";
import { editsBetween, moveSelection, rebase } from "../../../shared/http/web/assets/js/edits.js";

const lines = fc.array(fc.constantFrom("a\n", "b\n", "c\r\n", "\n"), { maxLength: 12 });
const holds = (...property) => fc.assert(fc.property(...property), { seed: 1, numRuns: 1000 });
const markConflict = () => "CONFLICT\n";

test("a diff turns one text into the other", () => {
  holds(lines, lines, (a, b) => patch(a, diff(a, b)) === b.join(""));
  const many = (word) => Array.from({ length: 3000 }, (_, i) => `${word} ${i}\n`);
  expect(patch(many("a"), diff(many("a"), many("b")))).toBe(many("b").join(""));
});

test("splitting into lines loses nothing", () => {
  holds(fc.string({ unit: fc.constantFrom("a", "\r", "\n") }), (text) => toLines(text).join("") === text);
});

test("merging with no change, or with the same change, gives the change", () => {
  const text = lines.map((all) => all.join(""));
  holds(text, text, (base, edit) =>
    [merge(base, edit, base, markConflict), merge(base, base, edit, markConflict), merge(base, edit, edit, markConflict)].every(
      (merged) => merged === edit,
    ),
  );
});

test("keeping both has each side's new lines once, whole and in order", () => {
  const edited = (side) =>
    fc.tuple(lines, lines, lines).map(([a, b, c]) => [...a, `${side} 1\n`, ...b, `${side} 2\n`, ...c].join(""));
  holds(lines, edited("mine"), edited("theirs"), (base, mine, theirs) => {
    const merged = toLines(merge(base.join(""), mine, theirs, (my, their) => my + their));
    for (const side of ["mine", "theirs"]) {
      expect(merged.filter((line) => line.includes(side))).toEqual([`${side} 1\n`, `${side} 2\n`]);
    }
    // Where the end of the text is in doubt, both sides bring theirs, and one becomes a blank line.
    expect(merged.filter((line) => !toLines(`${mine}${theirs}\n`).includes(line))).toEqual([]);
  });
});

test("neighbouring lines merge, and insertions at one place do not", () => {
  expect(merge("a\nb\n", "A\nb\n", "a\nB\n", markConflict)).toBe("A\nB\n");
  expect(merge("a\n", "A\n", "a\nx", markConflict)).toBe("A\nx");
  expect(merge("a", "A", "a\nx", markConflict)).toBe("A\nx");
  expect(merge("a\n", "a\nx\n", "a\ny\n", markConflict)).toBe("a\nCONFLICT\n");
  expect(merge("a", "a\nx", "a\ny", markConflict)).toBe("a\nCONFLICT");
});

/** Returns null for a conflict. */
function mergeOrNull(...texts) {
  const merged = merge(...texts, markConflict);
  return merged.includes("CONFLICT") ? null : merged;
}

test("the pages merge as the server does", () => {
  const cases = JSON.parse(readFileSync(new URL("../../../shared/domain/merge/testdata/cases.json", import.meta.url)));
  for (const { name, base, ours, theirs, merged } of cases) {
    expect.soft([mergeOrNull(base, ours, theirs), mergeOrNull(base, theirs, ours)], name).toEqual([merged, merged]);
  }
});

test("a line that is added or deleted among equal ones never moves the other side's change", () => {
  const text = fc.array(fc.constantFrom("free\n", "free\n", "\n", "}\n"), { minLength: 2, maxLength: 12 });
  holds(text, fc.nat(), fc.nat(), fc.nat(2), (base, i, j, kind) => {
    const [mine, theirs] = [i % base.length, j % base.length];
    fc.pre(mine !== theirs);
    const edited = base.with(mine, ["", base[mine].repeat(2), `${base[mine]}\nnew\n`][kind]);
    const merged = mergeOrNull(base.join(""), edited.join(""), base.with(theirs, "Carl\n").join(""));
    return merged === null || merged === edited.with(theirs, "Carl\n").join("");
  });
});

test("changes to different lines land in place, however the lines repeat", () => {
  const line = fc.record({ text: fc.constantFrom("free", "free", "", "}"), side: fc.constantFrom("", "", "Ann", "Carl") });
  holds(fc.array(line, { maxLength: 30, size: "max" }), (model) => {
    const as = (...sides) => model.map(({ text, side }, i) => (sides.includes(side) ? `${side} ${i}\n` : `${text}\n`)).join("");
    return merge(as(), as("Ann"), as("Carl"), markConflict) === as("Ann", "Carl");
  });
});

const words = fc.string({ unit: fc.constantFrom("a", "b", " ", "\n", "😀", "😁"), maxLength: 20, size: "max" });
const apply = (text, { start, end, text: added }) => text.slice(0, start) + added + text.slice(end);

test("small edits turn one text into the other, and split no character", () => {
  holds(words, words, (before, after) => {
    const edits = editsBetween(before, after);
    return edits.reduce(apply, before) === after && edits.every(({ text }) => text.isWellFormed());
  });
});

test("a selection never comes to hold what someone else wrote", () => {
  holds(fc.nat(9), fc.nat(9), fc.nat(9), fc.nat(3), fc.constantFrom("", "X", "X\n"), (start, length, at, removed, added) => {
    const edit = { start: at, end: at + removed, text: added };
    const moved = moveSelection({ start, end: start + length }, edit);
    const before = "abcdefghijklmnopqrs";
    return ["", before.slice(start, start + length)].includes(apply(before, edit).slice(moved.start, moved.end));
  });
});

test("undoing everything leaves what others wrote, and brings back nothing that they removed", () => {
  const action = fc.record({ mine: fc.boolean(), at: fc.nat(20), removes: fc.nat(2), adds: fc.nat(2) });
  holds(fc.array(action, { maxLength: 12 }), (actions) => {
    let [text, steps, next] = ["0123456789", [], 0x4e00]; // every character is unlike all others
    const [theirs, removedByThem] = [[], []];
    for (const { mine, at, removes, adds } of actions) {
      const start = at % (text.length + 1);
      const added = Array.from({ length: adds }, () => String.fromCharCode(next++)).join("");
      const edit = { start, end: Math.min(start + removes, text.length), text: added };
      const removed = text.slice(start, edit.end);
      if (mine) steps.push({ start, end: start + adds, text: removed });
      else {
        steps = rebase(steps, edit);
        theirs.push(...added);
        removedByThem.push(...removed);
      }
      text = apply(text, edit);
    }
    const undone = steps.reduceRight(apply, text);
    return (
      theirs.every((character) => undone.includes(character) || !text.includes(character)) &&
      removedByThem.every((character) => !undone.includes(character)) &&
      new Set(undone).size === undone.length
    );
  });
});
