// Times a crew through the command line: spawning, the status of 50 builders, and a message's way to a model.

import { execFile } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { crewOn } from "../../worker/crew/api.ts";
import { HubClient } from "../../worker/sync/client.ts";
import { median, under } from "../core/measure.ts";

const BUILDERS = 50;
const FILES = 1000;
const ROUNDS = 9;
const BOTHY = fileURLToPath(new URL("../../dist/node/bothy.js", import.meta.url));

const scratch = mkdtempSync(join(tmpdir(), "bothy-bench-"));
const [cwd, env] = [
  join(scratch, "project"),
  { PATH: process.env.PATH, HOME: scratch, BOTHY_HOME: join(scratch, "home") },
];
const run = async (program: string, ...args: string[]): Promise<string> =>
  (await promisify(execFile)(program, args, { cwd, env })).stdout;
const bothy = (...args: string[]): Promise<string> => run(process.execPath, BOTHY, ...args);

let onRequest = (_body: string): void => {};
const model = createServer(async (request, response) => {
  onRequest(await text(request));
  const choices = [{ delta: { content: "Done" }, finish_reason: "stop" }];
  response
    .writeHead(200, { "content-type": "text/event-stream" })
    .end(`data: ${JSON.stringify({ choices })}\n\ndata: [DONE]\n\n`);
}).listen(0, "127.0.0.1");
await once(model, "listening");
const flags = ["--model", "mock", "--base-url", `http://127.0.0.1:${(model.address() as AddressInfo).port}/v1`];

mkdirSync(cwd);
for (let file = 0; file < FILES; file++) writeFileSync(join(cwd, `${file}.txt`), `File ${file}\n`);
for (const words of ["init", "add .", "-c user.name=a -c user.email=a@example.com commit -m Start"])
  await run("git", ...words.split(" "));
const { workspace, ...address } = JSON.parse(await bothy("hub", "start", "--json"));
const crew = crewOn(new HubClient(address), workspace);

async function timed(work: (round: number) => Promise<unknown>): Promise<number> {
  const laps: number[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    while ((await crew.status()).builders.some(({ state }) => state !== "waiting")) await sleep(50);
    const startMs = performance.now();
    await work(round);
    laps.push(performance.now() - startMs);
  }
  return median(laps);
}

function report(work: string, valueMs: number, limitMs = Infinity): void {
  const { ours, target, isMet } = under(work, valueMs, limitMs, "ms");
  console.log(
    `${work.padEnd(60)} ${ours.padStart(8)}  ${limitMs < Infinity ? target + (isMet ? "" : "  MISSED") : ""}`,
  );
}

const heard = (words: string): Promise<void> =>
  new Promise((resolve) => {
    onRequest = (body) => void (body.includes(words) && resolve());
  });

try {
  report("node -e 0", await timed(() => run(process.execPath, "-e", "0")));
  const worktreeMs = await timed((round) =>
    run("git", "worktree", "add", "-b", `b${round}`, join(scratch, `w${round}`)),
  );
  report(`git worktree add, of ${FILES} files`, worktreeMs);
  report(
    "crew spawn, beyond that",
    (await timed(() => bothy("crew", "spawn", "--task", "Work", ...flags))) - worktreeMs,
    300,
  );
  for (let count = ROUNDS; count < BUILDERS; count++) await bothy("crew", "spawn", "--task", "Work", ...flags);
  report(`crew status, with ${BUILDERS} builders`, await timed(() => bothy("crew", "status")), 200);
  report(
    "A message, from the hub's API to the model's request",
    await timed((round) => Promise.all([heard(`Hello ${round}`), crew.send({ to: "work", text: `Hello ${round}` })])),
    100,
  );
  report(
    "The same, from starting crew send",
    await timed((round) =>
      Promise.race([
        heard(`Again ${round}`),
        bothy("crew", "send", "work", `Again ${round}`).then(() => sleep(9000, 0, { ref: false })),
      ]),
    ),
  );
} finally {
  await bothy("crew", "stop");
  model.close();
  rmSync(scratch, { recursive: true });
}
