// The bridge's speed, in Chromium and WebKitGTK, under the Kotlin host where that can be built.

import { randomBytes } from "node:crypto";
import { EventEmitter, on, once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { loadavg, tmpdir } from "node:os";
import { join } from "node:path";
import { CHUNK_BYTES } from "../../mobile-bridge/channel/values.ts";
import { kotlinHosts } from "../../tests/mobile/kotlin.ts";
import { nodeHost } from "../../tests/mobile/node-host.ts";
import { openPhone } from "../../tests/mobile/phone.ts";
import { type OpenWebView, WEB_VIEWS } from "../../tests/mobile/web-views.ts";

const MOVED_BYTES = 16e6;
const PYTHON: Readonly<Record<string, string>> = {
  "a loop": "print(sum(n * n % 7 for n in range(3_000_000)))",
  "JSON and sorting":
    "import json; print(len(json.dumps(sorted(json.loads(json.dumps([{str(n): n % 977} for n in range(60_000)])), key=str))))",
  imports: "import argparse, asyncio, dataclasses, decimal, email.parser, http.client, logging, unittest; print(1)",
};
const ECHO = `<script>
  const mailbox = globalThis.BothyNative ?? webkit.messageHandlers.bothy;
  globalThis.bothyReceive = (text) => mailbox.postMessage(text);
  bothyReceive("ready");
</script>`;
const wanted = new RegExp(process.argv[2] ?? "");

type Row = (label: string, measure: () => Promise<number>) => Promise<void>;

async function medianMs(rounds: number, work: () => Promise<unknown>): Promise<number> {
  const times: number[] = [];
  for (let round = 0; round < rounds; round++) {
    const startMs = performance.now();
    await work();
    times.push(performance.now() - startMs);
  }
  return times.sort((a, b) => a - b)[rounds >> 1] as number;
}

const rate = async (work: () => Promise<unknown>): Promise<number> => MOVED_BYTES / 1000 / (await medianMs(5, work));

/** A page that only sends back what it is given: what the benchmark's own way into the WebView costs. */
async function measureRelay(open: OpenWebView, folder: string, row: Row): Promise<void> {
  const heard = new EventEmitter();
  const view = await open(
    folder,
    () => heard.emit("frame"),
    () => {},
  );
  const load = (): Promise<unknown> => Promise.all([once(heard, "frame"), view.load(ECHO)]);
  const echo = async (frames: readonly string[]): Promise<void> => {
    const answers = on(heard, "frame");
    for (const frame of frames) view.post(frame);
    for (const _ of frames) await answers.next();
    await answers.return?.();
  };
  await load();
  await row("Relay alone: a new page, ready (ms)", () => medianMs(5, load));
  await row("Relay alone: a call (ms)", () => medianMs(501, () => echo(["{}"])));
  const chunks = Array(Math.ceil(MOVED_BYTES / CHUNK_BYTES)).fill(randomBytes(CHUNK_BYTES).toString("base64"));
  await row("Relay alone: Bytes in and out (MB/s, both ways)", async () => 2 * (await rate(() => echo(chunks))));
  await view.close();
}

const host = (await kotlinHosts()) ?? nodeHost;
const rows: Record<string, Record<string, number>> = {};
for (const [name, { open, isLacking }] of Object.entries(WEB_VIEWS)) {
  if (isLacking()) continue;
  const folder = mkdtempSync(join(tmpdir(), "bothy-bench-"));
  const row: Row = async (label, measure) => {
    if (!wanted.test(label)) return;
    rows[label] = { ...rows[label], [name]: Number((await measure()).toPrecision(3)) };
    console.error(`${name}: ${label}: ${rows[label][name]}`);
  };
  await measureRelay(open, folder, row);
  const { bridge, engine, device, native, shell, close } = await openPhone(folder, open, host);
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
