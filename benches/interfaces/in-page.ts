// Runs in the page: connects to the engine's Worker as the app does, and passes calls on to it.

import "../../hosts/browser/remote-errors.ts";
import { proxy, wrap } from "comlink";
import type { OpenEngine } from "../../hosts/browser/engine-worker.ts";
import type { AppEngine, EngineListener } from "../../worker/app/engine.ts";
import { fromWire, toWire } from "../../worker/sync/wire.ts";

declare function tellBenchmark(event: string): void;

let engine: AppEngine;

export async function start(workerAddress: string): Promise<void> {
  const open = wrap(new Worker(workerAddress, { type: "module" })) as unknown as OpenEngine;
  const listener: EngineListener = (event) => void tellBenchmark(toWire(event));
  engine = await open({ id: "benchmark", name: "Benchmark" }, `${location.origin}/environments/`, proxy(listener));
  await engine.files.list("");
}

export async function importZip(address: string): Promise<void> {
  const bytes = new Uint8Array(await (await fetch(address)).arrayBuffer());
  await engine.transfers.import([{ path: "project.zip", bytes }], { folder: "", reason: "Import", unzips: true });
}

/** Values cross as one text, since Playwright's own copying would take longer than most steps. */
export async function call(name: string, args: string): Promise<string> {
  const [section, method] = name.split(".") as [keyof AppEngine, string];
  const result = await Reflect.get(engine[section], method)(...fromWire<unknown[]>(args));
  // The page hands a zip to the browser as it is.
  return toWire(name === "transfers.zip" ? undefined : result);
}
