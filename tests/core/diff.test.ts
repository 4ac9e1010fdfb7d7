import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { loadCore } from "../../hosts/node/core.ts";
import type { ByteEdit } from "../../worker/core/core.ts";
import { applyPatch, unifiedDiff } from "../../worker/diff/unified.ts";
import { findProgram, lacks } from "../support/programs.ts";
import { type Random, seeded } from "../support/random.ts";
import { scratchFolder, writeFiles } from "../support/scratch.ts";

const core = await loadCore();
// Latin-1 gives each byte one character, so these texts hold any bytes.
const bytes = (text: string) => Buffer.from(text, "latin1");
const text = (data: Uint8Array) => Buffer.from(data).toString("latin1");
const LINES = [
  "a\n",
  "b\n",
  "a\r\n",
  "\n",
  "}\n",
  "\xff\xfe\n",
  "-- x\n",
  "\\ y\n",
  "@@ z\n",
  "c\rd\n",
  "a long line of more than sixteen bytes\n",
];

function randomLines(random: Random, count: number, kinds: number) {
  return Array.from({ length: count }, () =>
    random.chance(0.1) && kinds > 3 ? `${random.word()}\n` : random.pick(LINES.slice(0, kinds)),
  );
}

function pairOf(seed: number) {
  const random = seeded(seed);
  const kinds = random.pick([2, 3, LINES.length]);
  const before = randomLines(random, random.below(random.pick([4, 30, 900])), kinds);
  const after = [...before];
  for (let edits = random.below(random.pick([3, 10, 300])); edits > 0; edits--) {
    after.splice(random.below(after.length + 1), random.below(4), ...randomLines(random, random.below(4), kinds));
  }
  return [before, after].map((lines) => bytes(lines.join("") + random.pick(["", "", "a", "end"]))) as [Buffer, Buffer];
}

function applied(before: Uint8Array, after: Uint8Array, edits: readonly ByteEdit[]) {
  const pieces = edits.flatMap((edit, index) => [
    before.subarray(edits[index - 1]?.oldEnd ?? 0, edit.oldStart),
    after.subarray(edit.newStart, edit.newEnd),
  ]);
  return Buffer.concat([...pieces, before.subarray(edits.at(-1)?.oldEnd ?? 0)]);
}

function merged(base: string, ours: string, theirs: string) {
  const merge = core.merge(bytes(base), bytes(ours), bytes(theirs));
  return merge.ok ? text(merge.merged) : "conflict";
}

test("applying a diff, by lines, by words or as a patch, gives the new text", () => {
  for (let seed = 0; seed < 1500; seed++) {
    const [before, after] = pairOf(seed);
    const results = [core.diffLines(before, after), core.diffWords(before, after)].map((edits) =>
      applied(before, after, edits),
    );
    const patched = applyPatch(before, unifiedDiff(core, "f", before, after));
    expect([...results, patched.patched].map(text), `seed ${seed}`).toEqual(Array(3).fill(text(after)));
    expect(core.diffLines(after, after)).toEqual([]);
  }
});

test("where every line is common, the diff is as short as a longest common subsequence allows", () => {
  for (let seed = 0; seed < 30; seed++) {
    const random = seeded(seed);
    const before = randomLines(random, 3000, 2);
    const after = before.flatMap((line, index) => (index % 500 === 250 ? randomLines(random, 2, 2) : [line]));
    const cost = core
      .diffLines(before.join(""), after.join(""))
      .reduce((sum, edit) => sum + edit.oldCount + edit.newCount, 0);
    expect(cost).toBeLessThanOrEqual(6 * 3);
  }
});

test("texts that would take quadratic time still get a right diff", () => {
  const random = seeded(1);
  const numbered = Array.from({ length: 200_000 }, (_, index) => `${index}\n`);
  const pairs = [
    [randomLines(random, 300_000, 3), randomLines(random, 300_000, 3)],
    [numbered, numbered.toReversed()],
    [numbered, numbered.map((line, index) => (index % 2 ? line : "x\n"))],
  ];
  for (const pair of pairs) {
    const [before, after] = pair.map((lines) => bytes(lines.join("")));
    expect(applied(before, after, core.diffLines(before, after)).equals(after)).toBe(true);
  }
});

test("a word diff marks whole words and never splits a character", () => {
  const [before, after] = ["the café is 世界 wide 😀", "the cafés is 世间 wide 😁"].map((each) => Buffer.from(each));
  const changes = core
    .diffWords(before, after)
    .map((edit) => `${before.subarray(edit.oldStart, edit.oldEnd)}>${after.subarray(edit.newStart, edit.newEnd)}`);
  expect(changes).toEqual(["café>cafés", "界>间", "😀>😁"]);
});

test("a patch for other text, or a cut one, is refused with its line", () => {
  const patch = unifiedDiff(core, "f", bytes("a\nb\n"), bytes("a\nc\n"));
  expect(applyPatch(bytes("a\nB\n"), patch)).toEqual({ ok: false, reason: "mismatch", line: 6 });
  expect(applyPatch(bytes("a\nb\n"), patch.subarray(0, -3))).toMatchObject({ ok: false, reason: "malformed" });
  expect(applyPatch(bytes(""), bytes("hello\n"))).toMatchObject({ ok: false, reason: "malformed" });
});

describe.skipIf(lacks(findProgram("git"), "git"))("with Git", () => {
  test("git apply takes the unified output, for any name, and for files that come and go", () => {
    const folder = scratchFolder();
    const names = [
      "with space",
      'quote"and\\slash',
      "tab\tname",
      "名字",
      ...Array.from({ length: 200 }, (_, seed) => `d/${seed}`),
    ];
    const files = names.map((name, seed): [string, Buffer?, Buffer?] => [name, ...pairOf(seed)]);
    files.push(
      ["new", undefined, bytes("x")],
      ["new empty", undefined, bytes("")],
      ["gone", bytes("x\n")],
      ["gone-empty", bytes("")],
    );
    writeFiles(folder, Object.fromEntries(files.filter(([, before]) => before)));
    const input = Buffer.concat(files.map(([name, before, after]) => unifiedDiff(core, name, before, after)));
    execFileSync("git", ["apply", "--whitespace=nowarn"], { cwd: folder, input, env: { PATH: process.env.PATH } });
    for (const [name, , after] of files) {
      expect(existsSync(join(folder, name)) ? text(readFileSync(join(folder, name))) : undefined, name).toBe(
        after && text(after),
      );
    }
  });
});

describe("merging", () => {
  test("a side that changed nothing, or the same things, yields the other, and the sides may be swapped", () => {
    for (let seed = 0; seed < 1000; seed++) {
      const [base, ours] = pairOf(seed).map(text);
      const theirs = base.replace("b\n", "changed\n");
      expect([merged(base, ours, base), merged(base, base, ours), merged(base, ours, ours)], `seed ${seed}`).toEqual([
        ours,
        ours,
        ours,
      ]);
      expect(merged(base, ours, theirs), `seed ${seed}`).toBe(merged(base, theirs, ours));
    }
  });

  test("edits to different lines all survive, and merging the inverse takes one side out again", () => {
    for (let seed = 0; seed < 1000; seed++) {
      const random = seeded(seed);
      const owners = Array.from({ length: 1 + random.below(30) }, () => random.pick(["ours", "theirs", "", ""]));
      const withEditsOf = (...sides: string[]) =>
        owners
          .map((owner, line) => (sides.includes(owner) ? `${owner} ${line}\r\n`.repeat(1 + (line % 2)) : `${line}\n`))
          .join("");
      const both = withEditsOf("ours", "theirs");
      expect(merged(withEditsOf(), withEditsOf("ours"), withEditsOf("theirs")), `seed ${seed}`).toBe(both);
      expect(merged(withEditsOf("ours"), withEditsOf(), both), `seed ${seed}`).toBe(withEditsOf("theirs"));
    }
  });

  test.each([
    ["two changes to one line", "a\nb\n", "a\nx\n", "a\ny\n"],
    ["a change to a line that the other removed", "a\nb\nc\n", "a\nx\nc\n", "a\nc\n"],
    ["two insertions at one place", "a\n", "a\nx\n", "a\ny\n"],
    ["an insertion inside a removal", "a\nb\nc\nd\n", "a\nd\n", "a\nb\nx\nc\nd\n"],
    ["neighbours that add the same line", "a\nb\n", "a\nx\nb\n", "a\nx\nB\n"],
    ["a line after one that lost its line end", "a\nb\n", "a\nB", "a\nb\nc\n"],
  ])("%s conflict", (_name, base, ours, theirs) => {
    expect([merged(base, ours, theirs), merged(base, theirs, ours)]).toEqual(["conflict", "conflict"]);
  });
});
