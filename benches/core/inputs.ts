// Generated inputs, the same on every run and host.

import { toBytes } from "../../worker/core/bytes.ts";

let state = 1;

function random(): number {
  state = (state * 48_271) % 2_147_483_647;
  return state / 2_147_483_647;
}

const WORDS = "ledger commit value index return const world café 世界 budget total north south result".split(" ");

function words(count: number): string {
  return Array.from({ length: count }, () => WORDS[Math.floor(random() * WORDS.length)]).join(" ");
}

function record(id: number): object {
  const owner = { name: words(2), active: random() < 0.5, manager: null };
  return {
    title: words(4),
    id,
    tags: [words(1), words(1)],
    owner,
    price: Math.round(random() * 1e5) / 100,
    note: `${words(9)}\n`,
  };
}

export function jsonInputs(): Record<string, Uint8Array> {
  const records = (count: number): object[] => Array.from({ length: count }, (_, id) => record(id));
  return {
    "1 KB of records": toBytes(JSON.stringify(records(4))),
    "2 MB of records": toBytes(JSON.stringify(records(6_000), undefined, 2)),
    "2 MB of floats": toBytes(
      JSON.stringify(Array.from({ length: 50_000 }, () => [random() * 360 - 180, random() * 90])),
    ),
  };
}

/** Source-like text, and two edits of it that do not overlap. */
export function textInputs(lineCount: number, editCount: number): { base: string; ours: string; theirs: string } {
  const lines = Array.from({ length: lineCount }, (_, index) =>
    index % 7 === 6 ? "}\n" : `  ${words(5)} ${index % 97};\n`,
  );
  const gap = Math.floor(lineCount / editCount);
  const edited = (offset: number): string =>
    lines
      .map((line, index) =>
        index % gap === offset ? `  ${words(4)} ${offset};\n`.repeat(Math.floor(random() * 3)) : line,
      )
      .join("");
  return { base: lines.join(""), ours: edited(2), theirs: edited(gap >> 1) };
}
