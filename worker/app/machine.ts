// The device that the engine runs on: what it stores, how fast a mirror answers it, and what really works on it.

import { toHex } from "../core/bytes.ts";
import type { Verification } from "../workspace/verify.ts";
import type { Device } from "./host.ts";
import type { Context } from "./local-engine.ts";
import { type SelfTest, selfTest } from "./self-test.ts";
import { checkMirror, type Mirrors } from "./settings.ts";
import type { AppTerminals } from "./terminals.ts";

export interface Storage extends Awaited<ReturnType<Device["usage"]>> {
  readonly environmentsBytes: number;
  /** What this workspace's commands have installed. */
  readonly installedBytes: number;
}

export interface Facts extends Awaited<ReturnType<Device["places"]>> {
  readonly version: string;
  readonly coreBytes: number;
  /** SHA-256, in hexadecimal. */
  readonly coreDigest: string;
}

export interface AppMachine {
  facts(): Promise<Facts>;
  selfTest(): Promise<SelfTest>;
  verify(): Promise<Verification>;
  storage(): Promise<Storage>;
  /** Ends this engine's terminals, and forgets what commands have installed. */
  resetInstalled(): Promise<void>;
  /** The milliseconds that a mirror takes to answer, or undefined if it does not. */
  timeMirror(kind: keyof Mirrors, address: string): Promise<number | undefined>;
}

/** Something that every mirror of the kind has. */
const PROBES = { apt: "dists/stable/Release.gpg", pip: "pip/", npm: "npm/latest" } as const;
const MIRROR_TIMEOUT_MS = 8000;

async function timeMirror(kind: keyof Mirrors, address: string): Promise<number | undefined> {
  const url = new URL(PROBES[kind], checkMirror(address.replace(/\/*$/, "/")));
  const time = async (mode: "cors" | "no-cors"): Promise<number | undefined> => {
    const startMs = performance.now();
    const options = {
      mode,
      cache: "no-store",
      credentials: "omit",
      signal: AbortSignal.timeout(MIRROR_TIMEOUT_MS),
    } as const;
    const response = await fetch(url, options);
    await response.arrayBuffer();
    return response.ok || response.type === "opaque" ? performance.now() - startMs : undefined;
  };
  // Most mirrors let no page read their answers. Then all that can be learnt is how soon one came.
  return time("cors").catch((error: Error) =>
    error.name === "TimeoutError" ? undefined : time("no-cors").catch(() => undefined),
  );
}

export function appMachine(context: Context, terminals: AppTerminals): AppMachine {
  const { device, workspace, environments } = context;
  return {
    facts: async () => {
      const [{ version, bytes }, places] = await Promise.all([device.core(), device.places()]);
      const digest = await crypto.subtle.digest("SHA-256", bytes as Uint8Array<ArrayBuffer>);
      return { ...places, version, coreBytes: bytes.length, coreDigest: toHex(new Uint8Array(digest)) };
    },
    selfTest: () => selfTest(context),
    verify: () => workspace.verify(),
    storage: async () => ({
      ...(await device.usage()),
      environmentsBytes: (await environments.list()).reduce(
        (sum, { kept, compressedBytes }) => sum + (kept ? compressedBytes : 0),
        0,
      ),
      installedBytes: await workspace.installed.sizeBytes(),
    }),
    resetInstalled: () => terminals.close().then(() => workspace.installed.reset()),
    timeMirror,
  };
}
