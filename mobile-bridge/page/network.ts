// The network port on native sockets. What a guest may reach is decided in worker/sandbox/network.

import type { Web } from "../../worker/agent/host.ts";
import { BothyError } from "../../worker/errors.ts";
import type { Network } from "../../worker/ports/network.ts";
import type { Native } from "../channel/capabilities.ts";
import { nativeFetch } from "./fetch.ts";
import { closeStream, writeStream } from "./streams.ts";

const LINGER_MS = 5000;

/** Native HTTP dials again by name. Only TLS shows that it reached the host that the engine checked. */
export const nativeWeb = (native: Native): Web => ({
  ...nativeNetwork(native),
  get: async (url, _, signal) => {
    if (url.protocol !== "https:") throw new Error("On a phone, only https addresses can be fetched.");
    return nativeFetch(native)(url, { redirect: "manual", signal });
  },
});

export function nativeNetwork(native: Native): Network {
  return {
    resolve: (name) => native("socket.resolve", { name }),
    dial: async (address, port, signal) => {
      const { stream } = await native("socket.dial", { address, port }, signal);
      // Native code serves calls side by side, so the order of writes is kept here.
      let written: Promise<unknown> = Promise.resolve();
      const next = <T>(work: () => Promise<T>): Promise<T> => {
        const done = written.then(work);
        written = done.catch(() => {});
        return done;
      };
      return {
        read: async () => (await native("stream.read", { stream })) ?? undefined,
        write: (bytes) => next(() => writeStream(native, stream, bytes)),
        end: () => void next(() => native("stream.end", { stream })),
        close: () => {
          const lingered = new Promise((resume) => setTimeout(resume, LINGER_MS));
          Promise.race([written, lingered]).then(() => closeStream(native, stream));
        },
        reset: () => closeStream(native, stream, true),
      };
    },
    listen: () => Promise.reject(new BothyError("usage", "A phone forwards no port: every other app could reach it.")),
    authorities: async () => ({ common: await native("socket.authorities", {}), extra: [] }),
    debianMirror: async () => undefined,
  };
}
