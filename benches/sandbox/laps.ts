// Times one program in a new sandbox, on whichever host this runs.

import type { PortableSandbox } from "../../worker/sandbox/sandbox.ts";

export interface Laps {
  /** With starting the sandbox. */
  readonly firstMs: number;
  /** The better of the next two runs, each a new process. */
  readonly warmMs: number;
  readonly digest: string;
}

export async function digestOf(output: Uint8Array): Promise<string> {
  return new Uint8Array(await crypto.subtle.digest("SHA-256", new Uint8Array(output))).join();
}

export async function timeLaps(
  create: () => Promise<PortableSandbox>,
  argv: readonly string[],
  count = 3,
): Promise<Laps> {
  let startMs = performance.now();
  const sandbox = await create();
  const times: number[] = [];
  let output: Uint8Array = new Uint8Array();
  try {
    while (times.length < count) {
      output = (await sandbox.exec(argv, { env: { PYTHONHASHSEED: "0" } })).stdoutBytes;
      times.push(performance.now() - startMs);
      startMs = performance.now();
    }
  } finally {
    await sandbox.close();
  }
  const [firstMs = 0, ...later] = times;
  return { firstMs, warmMs: Math.min(...later), digest: await digestOf(output) };
}
