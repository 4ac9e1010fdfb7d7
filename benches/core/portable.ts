// The contests that run in Node and in a browser alike. Copying into Wasm and out again is always timed.

import { toBytes, toText } from "../../worker/core/bytes.ts";
import { Core } from "../../worker/core/core.ts";
import { Gates } from "../../worker/core/gates.ts";
import { CELL_ELEMENTS, CELLS, cellEdits } from "./cells.ts";
import { jsonInputs, textInputs } from "./inputs.ts";
import { type Contest, contest, type Figure } from "./measure.ts";

const missing = (): undefined => undefined;

async function* ledgerContests(module: WebAssembly.Module): AsyncGenerator<Contest> {
  const loro = await import("loro-crdt/base64").catch(missing);
  for (const amount of [1000, 1]) {
    const gates = await Gates.start(module);
    gates.learn(CELL_ELEMENTS.map((element) => [element, 0]));
    const next = cellEdits();
    const standing = { mayWrite: true };
    const ours = (): unknown => {
      if (gates.decide(next(amount), standing) !== "accepted") throw new Error("The benchmark's edit was refused.");
      return gates.commit(Date.now());
    };
    const document = loro && new loro.LoroDoc();
    const map = document?.getMap("sheet");
    let edit = 0;
    const theirs = (): void => {
      for (let left = amount; left > 0; left--, edit++) map?.set(CELLS[edit % CELLS.length] as string, edit);
      document?.commit();
    };
    const work = `Cell edits before I/O, ${amount} to a commit`;
    yield { work, amount, unit: "edits", ours, peers: { "loro-crdt": loro && theirs }, times: amount > 1 ? 2 : 1 };
  }
}

async function* jsonContests(core: Core, hostSha256: (text: string) => unknown): AsyncGenerator<Contest> {
  const writers = {
    "safe-stable-stringify": (await import("safe-stable-stringify").catch(missing))?.default,
    canonicalize: (await import("canonicalize").catch(missing))?.default,
  };
  for (const [name, bytes] of Object.entries(jsonInputs())) {
    const sized = { amount: bytes.length / 1e6, unit: "MB", times: 3 };
    const parse = (): unknown => JSON.parse(toText(bytes));
    yield { ...sized, work: `Strict scan, ${name}`, ours: () => core.scanJson(bytes), peers: { "JSON.parse": parse } };
    const peers = Object.entries(writers).map(([peer, write]) => [peer, write && (() => hostSha256(write(parse())))]);
    yield {
      ...sized,
      work: `Canonical digest, ${name}`,
      ours: () => core.digestJson("bench", bytes),
      peers: Object.fromEntries(peers),
    };
  }
}

async function* diffContests(core: Core): AsyncGenerator<Contest> {
  const [jsdiff, diff3] = [await import("diff").catch(missing), await import("node-diff3").catch(missing)];
  for (const [lines, edits] of [
    [100, 3],
    [10_000, 100],
  ] as const) {
    const texts = textInputs(lines, edits);
    const [base, ours, theirs] = [toBytes(texts.base), toBytes(texts.ours), toBytes(texts.theirs)];
    if (!core.merge(base, ours, theirs).ok) throw new Error("The benchmark's texts do not merge.");
    const sized = { amount: base.length / 1e6, unit: "MB" };
    const name = `${lines} lines, ${edits} edits`;
    const diff = jsdiff && (() => jsdiff.diffLines(texts.base, texts.ours));
    const merge =
      diff3 && (() => diff3.diff3Merge(texts.ours.split("\n"), texts.base.split("\n"), texts.theirs.split("\n")));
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
  const hasher = await (await import("hash-wasm").catch(missing))?.createSHA256();
  for (const sizeBytes of [100, 4_000_000]) {
    const bytes = new Uint8Array(sizeBytes).map((_, index) => index);
    const peers = { "hash-wasm": hasher && (() => hasher.init().update(bytes).digest()) };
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
