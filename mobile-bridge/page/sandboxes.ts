// Sandboxes on a phone, each in a Worker and within a phone's memory.

import { expose, wrap } from "comlink";
import { compileCore } from "../../hosts/browser/core.ts";
import { PHONE_MEMORY_BYTES } from "../../worker/sandbox/limits.ts";
import { connectMachine } from "../../worker/sandbox/owner-side.ts";
import type { Machine, SandboxOptions } from "../../worker/sandbox/port.ts";
import type { Native } from "../channel/capabilities.ts";
import type { Phone } from "./phone.ts";
import type { Loan } from "./sandbox-worker.ts";
import { closeStream } from "./streams.ts";

export async function openSandbox(phone: Phone, options: SandboxOptions): Promise<Machine> {
  const core = compileCore();
  const worker = new Worker(await phone.scriptUrl("sandbox-worker.js"));
  const capabilities = new MessageChannel();
  const memory = new MessageChannel();
  // A Worker that is ended closes nothing, so its sockets are closed for it.
  const streams = new Set<string>();
  const ended = new AbortController();
  const lent: Native = async (name, params) => {
    if (name === "stream.close") streams.delete(Object(params).stream);
    const answer = await phone.native(name, params, ended.signal);
    if (Object(answer).stream) streams.add(Object(answer).stream);
    return answer;
  };
  expose(lent, capabilities.port1);
  const loan: Loan = { capabilities: capabilities.port2, memory: memory.port2 };
  worker.postMessage(loan, Object.values(loan));
  const dropThere = wrap<() => number>(memory.port1);
  const gone = new Promise<number>((resolve) => ended.signal.addEventListener("abort", () => resolve(0)));
  const drop = (): Promise<number> => Promise.race([dropThere(), gone]);
  phone.caches.add(drop);
  const terminate = (): void => {
    worker.terminate();
    ended.abort();
    phone.caches.delete(drop);
    for (const { port1 } of [capabilities, memory]) port1.close();
    for (const stream of streams) closeStream(phone.native, stream);
  };
  return connectMachine(
    { endpoint: worker, onDeath: (listener) => worker.addEventListener("error", listener), terminate },
    core,
    { ...options, environments: phone.environmentSite, limits: { memoryBytes: PHONE_MEMORY_BYTES, ...options.limits } },
  );
}
