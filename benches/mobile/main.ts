// The bridge's speed, in Chromium and WebKitGTK, under the Kotlin host where that can be built.

import { randomBytes } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { loadavg, tmpdir } from "node:os";
import { join } from "node:path";
import { kotlinHosts } from "../../tests/mobile/kotlin.ts";
import { nodeHost } from "../../tests/mobile/node-host.ts";
import { openPhone } from "../../tests/mobile/phone.ts";
import { WEB_VIEWS } from "../../tests/mobile/web-views.ts";

const MOVED_BYTES = 16e6;
const PYTHON: Readonly<Record<string, string>> = {
  "a loop": "print(sum(n * n % 7 for n in range(3_000_000)))",
  "JSON and sorting":
    "import json; print(len(json.dumps(sorted(json.loads(json.dumps([{str(n): n % 977} for n in range(60_000)])), key=str))))",
  imports: "import argparse, asyncio, dataclasses, decimal, email.parser, http.client, logging, unittest; print(1)",
};
const wanted = new RegExp(process.argv[2] ?? "");

async function medianMs(rounds: number, work: () => Promise<unknown>): Promise<number> {
  const times: number[] = [];
  for (let round = 0; round < rounds; round++) {
    const startMs = performance.now();
    await work();
    times.push(performance.now() - startMs);
  }
  return times.sort((a, b) => a - b)[rounds >> 1] as number;
}

const host = (await kotlinHosts()) ?? nodeHost;
const rows: Record<string, Record<string, number>> = {};
for (const [name, { open, isLacking }] of Object.entries(WEB_VIEWS)) {
  if (isLacking()) continue;
  const folder = mkdtempSync(join(tmpdir(), "bothy-bench-"));
  const { bridge, engine, device, native, shell, close } = await openPhone(folder, open, host);
  const row = async (label: string, measure: () => Promise<number>): Promise<void> => {
    if (!wanted.test(label)) return;
    rows[label] = { ...rows[label], [name]: Number((await measure()).toPrecision(3)) };
    console.error(`${name}: ${label}: ${rows[label][name]}`);
  };
  bridge.start();
  await engine.files.save("a.txt", "a", undefined, "Make it");

  await row("Ready, with a new page, to the first listing (ms)", () =>
    medianMs(5, () => {
      bridge.start();
      return engine.files.list("");
    }),
  );
  await row("A call to the engine (ms)", () => medianMs(501, () => engine.isBusy()));
  await row("A call that also reads the store (ms)", () => medianMs(501, () => device.isMuted("main", "r")));
  const bytes = randomBytes(MOVED_BYTES);
  const rate = async (work: () => Promise<unknown>): Promise<number> => MOVED_BYTES / 1000 / (await medianMs(3, work));
  // A save that the person cancels moves its bytes into the page and no further.
  await row("Bytes into the page (MB/s)", () => rate(() => device.save("large", bytes)));
  native.will({ saveTo: join(folder, "saved") });
  await row(
    "Bytes into the page and out to a file (MB/s, both ways)",
    async () => 2 * (await rate(() => device.save("large", bytes))),
  );
  for (const [label, program] of Object.entries(PYTHON)) {
    await row(`Python: ${label} (ms)`, () =>
      medianMs(3, async () => {
        const output = await shell(`python3 -c '${program}'`);
        if (!/^\d+\n$/.test(output)) throw new Error(output);
      }),
    );
  }
  await close();
  rmSync(folder, { recursive: true, force: true });
}
console.table(rows);
console.log(`Host: ${host === nodeHost ? "Node" : "Kotlin"}. Load: ${loadavg()[0]?.toFixed(1)}.`);
