// A service that answers at once in any of the three APIs, and notes how long Bothy took between its requests.

import { execFile } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { type Call, eventsOf } from "../../tests/support/replies.ts";
import type { Api } from "../../worker/agent/models/providers.ts";

const BOTHY = fileURLToPath(new URL("../../dist/node/bothy.js", import.meta.url));

export interface Timed {
  /** From the start of the process until the first request had arrived, and then from each reply until the next. */
  readonly gapsMs: number[];
  readonly lastRequest: string;
}

/** Runs `bothy run` with a model that makes these calls, one a round. */
export async function timeRun(folder: string, api: Api, calls: readonly Call[], flags = ["--yes"]): Promise<Timed> {
  const gapsMs: number[] = [];
  let last: Buffer = Buffer.of();
  let sinceMs = 0;
  const server = createServer(async (request, response) => {
    last = await buffer(request);
    const round = gapsMs.push(performance.now() - sinceMs);
    const events = eventsOf(api, calls[round - 1], `call_${round}`);
    sinceMs = performance.now();
    response.writeHead(200, { "content-type": "text/event-stream" }).end(events);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const model = [
    "--model",
    "instant",
    "--api",
    api,
    "--base-url",
    `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
  ];
  const args = [BOTHY, "run", "Work", ...model, "--max-steps", `${calls.length + 1}`, ...flags];
  const env = { BOTHY_HOME: `${folder}.home` };
  sinceMs = performance.now();
  await promisify(execFile)(process.execPath, args, { cwd: folder, env, maxBuffer: Infinity })
    .catch((error) => {
      // Changes that wait for review are no failure.
      if (error.code !== 3) throw error;
    })
    .finally(() => server.close());
  return { gapsMs, lastRequest: last.toString() };
}
