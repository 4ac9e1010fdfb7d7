// The contests that run in Node and in a browser alike. Copying into Wasm and out again is always timed.

import canonicalize from "canonicalize";
import { diffLines } from "diff";
import { createSHA256 } from "hash-wasm";
import { LoroDoc } from "loro-crdt/base64";
import { diff3Merge } from "node-diff3";
import stringify from "safe-stable-stringify";
import { toBytes, toText } from "../../worker/core/bytes.ts";
import { Core } from "../../worker/core/core.ts";
import { Gates } from "../../worker/core/gates.ts";
import { CELL_ELEMENTS, CELLS, cellEdits } from "./cells.ts";
import { jsonInputs, textInputs } from "./inputs.ts";
import { type Contest, contest, type Figure } from "./measure.ts";

async function* ledgerContests(module: WebAssembly.Module): AsyncGenerator<Contest> {
  for (const amount of [1000, 1]) {
    const gates = await Gates.start(module);
    gates.learn(CELL_ELEMENTS.map((element) => [element, 0]));
    const next = cellEdits();
    const standing = { mayWrite: true };
    const ours = (): unknown => {
      if (gates.decide(next(amount), standing) !== "accepted") throw new Error("The benchmark's edit was refused.");
      return gates.commit(Date.now());
    };
    const document = new LoroDoc();
    const map = document.getMap("sheet");
    let edit = 0;
    const theirs = (): void => {
      for (let left = amount; left > 0; left--, edit++) map.set(CELLS[edit % CELLS.length] as string, edit);
      document.commit();
    };
    const work = `Cell edits before I/O, ${amount} to a commit`;
    yield { work, amount, unit: "edits", ours, peers: { "loro-crdt": theirs }, times: amount > 1 ? 2 : 1 };
  }
}

function* jsonContests(core: Core, hostSha256: (text: string) => unknown): Generator<Contest> {
  for (const [name, bytes] of Object.entries(jsonInputs())) {
    const sized = { amount: bytes.length / 1e6, unit: "MB", times: 3 };
    const parse = (): unknown => JSON.parse(toText(bytes));
    yield { ...sized, work: `Strict scan, ${name}`, ours: () => core.scanJson(bytes), peers: { "JSON.parse": parse } };
    const expected = toText(core.canonicalJson(bytes));
    if (stringify(parse()) !== expected || canonicalize(parse()) !== expected) {
      throw new Error("The peers' canonical form differs.");
    }
    yield {
      ...sized,
      work: `Canonical digest, ${name}`,
      ours: () => core.digestJson("bench", bytes),
      peers: {
        "safe-stable-stringify": () => hostSha256(stringify(parse()) as string),
        canonicalize: () => hostSha256(canonicalize(parse()) as string),
      },
    };
  }
}

function* diffContests(core: Core): Generator<Contest> {
  for (const [lines, edits] of [
    [100, 3],
    [10_000, 100],
  ] as const) {
    const texts = textInputs(lines, edits);
    const [base, ours, theirs] = [toBytes(texts.base), toBytes(texts.ours), toBytes(texts.theirs)];
    if (!core.merge(base, ours, theirs).ok) throw new Error("The benchmark's texts do not merge.");
    const sized = { amount: base.length / 1e6, unit: "MB" };
    const name = `${lines} lines, ${edits} edits`;
    const diff = (): unknown => diffLines(texts.base, texts.ours);
    const merge = (): unknown => diff3Merge(texts.ours, texts.base, texts.theirs, { stringSeparator: "\n" });
    yield { ...sized, work: `Line diff, ${name}`, ours: () => core.diffLines(base, ours), peers: { diff }, times: 5 };
    yield {
      ...sized,
      work: `Three-way merge, ${name}`,
      ours: () => core.merge(base, ours, theirs),
      peers: { "node-diff3": merge },
      times: 2,
    };
  }
}

async function* hashContests(core: Core): AsyncGenerator<Contest> {
  const hasher = await createSHA256();
  for (const sizeBytes of [100, 4_000_000]) {
    const bytes = new Uint8Array(sizeBytes).map((_, index) => index);
    const peers = { "hash-wasm": (): string => hasher.init().update(bytes).digest() };
    yield {
      work: `SHA-256, ${sizeBytes} bytes`,
      amount: sizeBytes / 1e6,
      unit: "MB",
      ours: () => core.sha256(bytes),
      peers,
      times: 1,
    };
  }
}

/** `core` is as the host loads it. `hostSha256` is the host's fastest, which the JSON peers get to use. */
export async function portableFigures(
  module: WebAssembly.Module,
  core: Core,
  hostSha256: (text: string) => unknown,
  only: string,
): Promise<Figure[]> {
  const figures: Figure[] = [];
  for (const contests of [
    ledgerContests(module),
    jsonContests(core, hostSha256),
    diffContests(core),
    hashContests(await Core.start(module)),
  ]) {
    for await (const each of contests) if (each.work.includes(only)) figures.push(await contest(each));
  }
  return figures;
}
