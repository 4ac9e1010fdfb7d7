// The same commits have the same digests on every engine, and in a workspace that moves between hosts.

import { execFileSync, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import canonicalize from "canonicalize";
import { buildSync } from "esbuild";
import { describe, expect, onTestFinished, test } from "vitest";
import { appFiles } from "../../worker/app/files.ts";
import { openRecord } from "../../worker/core/gates.ts";
import { PREFIX } from "../../worker/ledger/keys.ts";
import { MemoryStore } from "../../worker/ledger/memory-store.ts";
import { Workspace } from "../../worker/workspace/workspace.ts";
import { lacksChromium, launchChromium } from "../support/chromium.ts";
import { findProgram, lacks } from "../support/programs.ts";
import { scratchFolder } from "../support/scratch.ts";
import { replay, type Work } from "./replay.ts";
import { startPhone } from "./running.ts";
import { WEB_VIEWS } from "./web-views.ts";

const CORE = resolve("dist/core.wasm");
const wasm = readFileSync(CORE);
const sha256 = (text: string) => createHash("sha256").update(text).digest("hex");

/** The engine's own commits, with the time and salt that it gave each. The last is sent again, and is stale. */
async function realWork() {
  const store = new MemoryStore();
  const [core, lock, clock] = [new WebAssembly.Module(wasm), { hold: (work) => work() }, { nowMs: Date.now }];
  const workspace = await Workspace.open({ core, store, lock, clock, person: "Zoë" });
  const files = appFiles(workspace);
  for (let n = 0; n < 20; n++) await files.save(`名/😀 ${n}.txt`, `${n}\n`.repeat(n * 999), undefined, `Make "${n}"`);
  await files.move("名", "moved", "Move them");
  await files.remove("moved/😀 3.txt", "Remove one");
  await workspace.undo("22");
  const records = (await store.scan({ prefix: PREFIX.commit })).map(([, record]) => Buffer.from(record));
  const commits = records.map((record) => ({
    changeSet: record.subarray(128).toString(),
    timeMs: openRecord(record)?.timeMs,
    salt: record.subarray(112, 128).toString("hex"),
  }));
  const json = '{ "b": [1e21, 1e-7, 0.1, -0, 333333333.33333329], "\\ud83d\\ude00": "é\\n", "\\ufb33": null, "a": {} }';
  const work = { commits: [...commits, commits.at(-1)], json, before: "a\né\nc\n", after: "a\n😀\nb\nc\n" } as Work;
  const hashes = records.map((record) => openRecord(record)?.hash);
  expect([hashes.length, hashes.at(-1)]).toEqual([23, (await workspace.verify()).head]);
  const expected = {
    commits: [...hashes, "conflict"],
    json: sha256(canonicalize(JSON.parse(json))),
    edits: [[1, 1, 2, 5, 1, 2, 2, 9]],
    text: sha256(work.after),
  };
  return { work, expected };
}

const { work, expected } = await realWork();
const built = buildSync({ entryPoints: ["tests/mobile/replay.ts"], bundle: true, globalName: "kit", write: false });
const script = (bytes: string) => `${built.outputFiles[0].text}; kit.replay(${bytes}, ${JSON.stringify(work)})`;
const jsc = findProgram("jsc");
const python = process.env.BOTHY_PYTHON ?? findProgram("python3");
const hasWasmtime = python && spawnSync(python, ["-c", "import wasmtime"]).status === 0;

describe("the engine's commits, sealed again, have the same digests", () => {
  test("on Node", async () => expect(await replay(wasm, work)).toEqual(expected));

  test.skipIf(lacksChromium())("in Chromium", async () => {
    const browser = await launchChromium();
    onTestFinished(() => browser.close());
    const bytes = `Uint8Array.from(atob("${wasm.toString("base64")}"), (unit) => unit.charCodeAt(0))`;
    expect(await (await browser.newPage()).evaluate(script(bytes))).toEqual(expected);
  });

  test.skipIf(lacks(jsc, "libjavascriptcoregtk-4.0-bin"))("on JavaScriptCore", () => {
    const source = `${script(`read(${JSON.stringify(CORE)}, "binary")`)}.then((all) => print(JSON.stringify(all)), print)`;
    const file = join(scratchFolder({ "replay.js": source }), "replay.js");
    expect(JSON.parse(execFileSync(jsc as string, [file], { encoding: "utf8" }))).toEqual(expected);
  });

  test.skipIf(lacks(hasWasmtime, "Python's wasmtime (or set BOTHY_PYTHON)"))("under wasmtime, by the example", () => {
    const example = (...args: string[]) =>
      JSON.parse(
        execFileSync(python as string, ["-B", "mobile-bridge/wasmtime/example.py", ...args], { encoding: "utf8" }),
      );
    expect(example(CORE, join(scratchFolder({ "work.json": JSON.stringify(work) }), "work.json"))).toEqual(expected);
    expect(example("dist/core-without-guest.wasm").commits).toMatchObject([
      expect.any(String),
      expect.any(String),
      "conflict",
    ]);
  });
});

for (const [name, { open, isLacking }] of Object.entries(WEB_VIEWS)) {
  test.skipIf(isLacking())(`a workspace goes from the command line to the page in ${name}, and back`, async () => {
    const large = Buffer.from(Array.from({ length: 1_500_000 }, (_, at) => (at * at) % 251));
    const [first, second, home] = [scratchFolder({ "a.csv": "a\n1\n" }), scratchFolder(), scratchFolder()];
    const bothy = (folder: string, ...args: string[]) =>
      JSON.parse(
        execFileSync(process.execPath, ["dist/node/bothy.js", "-C", folder, ...args, "--json"], {
          env: { HOME: home, BOTHY_HOME: home },
          encoding: "utf8",
        }),
      );
    bothy(first, "sheet", "set", "a.csv", "A2", "2");
    bothy(first, "export", join(home, "out"));
    const { engine, device, native } = await startPhone(open);
    expect(await device.importWorkspace("main")).toBeUndefined();
    native.will({ pick: [join(home, "out")] });
    await device.importWorkspace("main");
    const { head, commits } = bothy(first, "verify");
    expect(await engine.machine.verify()).toMatchObject({ ok: true, head, commits });

    await engine.transfers.import([{ path: "large.bin", bytes: large }], { folder: "", reason: "Add" });
    native.will({ saveTo: join(home, "back") });
    await device.exportWorkspace("main");
    bothy(second, "import", join(home, "back"));
    expect(bothy(second, "verify")).toMatchObject({ ok: true, head: (await engine.machine.verify()).head });
    expect([readFileSync(join(second, "large.bin")).equals(large), existsSync(join(second, "a.csv"))]).toEqual([
      true,
      true,
    ]);
  });
}
