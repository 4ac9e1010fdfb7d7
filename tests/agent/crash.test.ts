import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { nodeAgentHost } from "../../hosts/node/agent-host.ts";
import { openWorkspace } from "../../hosts/node/workspace/open.ts";
import { runAgent } from "../../worker/agent/run.ts";
import { mockModel, type Received } from "../support/mock-model.ts";
import { scratchFolder } from "../support/scratch.ts";
import { call, edit } from "./agent.ts";

const SCRIPT = fileURLToPath(new URL("dying-run.mjs", import.meta.url));
/** A task, three replies, three results and an end; and the sub-run's task, two replies and result. */
const ENTRIES = 12;
const REPLIES = 5;

/** Each edit could be made twice, and would then show it. */
function answer({ messages, results }: Received) {
  if (messages[1].content === "Mend h") return results.length === 0 ? edit("h", "!", "c!") : { text: "Mended." };
  if (results.length === 0) return { calls: [...edit("f", "!", "a!").calls, ...edit("f", "!", "b!").calls] };
  return results.length === 2 ? call("delegate", { task: "Mend h" }) : { text: "Done." };
}

// Odd steps are just before an entry is written, when its effect has happened. Even ones are just after.
const steps = Array.from({ length: 2 * ENTRIES + 1 }, (_, index) => index + 1);
const cases = [
  ...steps.map((step) => ["automatic", step] as const),
  ...steps.filter((step) => step % 2).map((step) => ["review", step] as const),
];

test.each(cases)("in %s mode, a run that is killed at step %i repeats no write and no reply", async (mode, step) => {
  const [folder, home] = [scratchFolder({ f: "!", h: "!" }), scratchFolder()];
  const { baseUrl, requests } = await mockModel(Array(2 * REPLIES).fill(answer));
  const child = spawn(process.execPath, [SCRIPT, folder, home, baseUrl, mode, `${step}`], {
    env: {},
    stdio: "inherit",
  });
  expect(await once(child, "exit")).toEqual(step > 2 * ENTRIES ? [0, null] : [null, "SIGKILL"]);

  const workspace = await openWorkspace(folder, { home });
  onTestFinished(() => workspace.close());
  const entries = async (type: string) => {
    const logs = await Promise.all((await workspace.logs.names()).map((name) => workspace.logs.read(name)));
    return logs.flat().filter((entry) => entry.type === type);
  };
  const owed = REPLIES - (await entries("reply")).length;
  requests.length = 0;
  const anew = step === 1 && { task: "A task", mode, model: { model: "mock", baseUrl } };
  const { outcome } = await runAgent({ ...nodeAgentHost, workspace, run: "r1", ...anew });
  if (mode === "review") await workspace.review.approve("r1");
  const files = ["f", "h"].map((path) => readFileSync(join(folder, path), "utf8"));
  expect([outcome, requests.length, files]).toEqual(["done", owed, ["ab!", "c!"]]);
  expect((await entries("result")).map(({ isError }) => isError)).toEqual([false, false, false, false]);
  expect((await workspace.verify()).problems).toEqual([]);
});
