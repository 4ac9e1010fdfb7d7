// The Worker of one sandbox. Its first message is a port, over which it borrows the page's capabilities.

import "../../hosts/browser/remote-errors.ts";
import { expose, wrap } from "comlink";
import { gunzip } from "../../hosts/browser/environments.ts";
import { readThrough } from "../../worker/environments/offline.ts";
import { openSystem, type SystemHost } from "../../worker/sandbox/system.ts";
import { serveMachine } from "../../worker/sandbox/worker-side.ts";
import type { Native } from "../channel/capabilities.ts";
import { environmentShelf, environmentSite, installedPlace } from "./environments.ts";
import { nativeFetch } from "./fetch.ts";
import { nativeNetwork } from "./network.ts";
import { closeStream } from "./streams.ts";

export interface Loan {
  readonly capabilities: MessagePort;
  /** Over this the page asks for the caches to be dropped, and hears how many bytes they held. */
  readonly memory: MessagePort;
}

function serve({ capabilities, memory }: Loan): void {
  const borrowed = wrap(capabilities) as unknown as Native;
  // A signal cannot cross, so a stream that comes too late is closed instead.
  const native: Native = (name, params, signal) =>
    new Promise((resolve, reject) => {
      const abort = (): void => reject(signal?.reason);
      signal?.addEventListener("abort", abort);
      borrowed(name, params)
        .then((answer) => {
          const { stream } = Object(answer);
          if (!signal?.aborted) return resolve(answer);
          if (stream) closeStream(borrowed, stream, true);
          abort();
        }, reject)
        .finally(() => signal?.removeEventListener("abort", abort));
    });
  globalThis.fetch = nativeFetch(native);
  const caches: (() => number)[] = [];
  expose(() => caches.reduce((sum, drop) => sum + drop(), 0), memory);
  const hostOf = (site: string | undefined): SystemHost => ({
    environments: readThrough(environmentSite(site), environmentShelf(native)),
    gunzip,
    installedPlace: (name) => installedPlace(native, name),
    onCache: (drop) => void caches.push(drop),
  });
  serveMachine(
    self as unknown as Worker,
    (options) => openSystem(hostOf(options.environments), options),
    () => nativeNetwork(native),
  );
}

addEventListener("message", ({ data }: MessageEvent<Loan>) => serve(data), { once: true });
