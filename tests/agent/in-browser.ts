// Runs the agent in a page, with a model that makes one call.

import { browserAgentHost, openWorkspace, runAgent } from "../../hosts/browser/index.ts";
import { readAttachment } from "../../worker/agent/attachments.ts";

export async function runOnce(name: string, input: object, image?: number[], stopAfterMs = 30_000) {
  const workspace = await openWorkspace(crypto.randomUUID());
  const content = new TextEncoder().encode(`${"a".repeat(60)}!`);
  await (await workspace.view()).land([{ op: "write", path: "f", content }], { reason: "Set up" });
  const calls = [{ id: "c", name, arguments: JSON.stringify(input) }];
  const usage = { inputTokens: 1, outputTokens: 1 };
  const reply = async () => ({ type: "reply", text: "", calls: calls.splice(0), isCut: false, usage }) as const;
  const { outcome } = await runAgent({
    ...browserAgentHost,
    workspace,
    sandboxes: { open: () => Promise.reject(new Error("No command is run.")) },
    connect: () => ({ reply }),
    model: { model: "ollama/any" },
    run: "r1",
    task: "A task",
    attachments: image && [{ name: "photo", bytes: Uint8Array.from(image) }],
    signal: AbortSignal.timeout(stopAfterMs),
  });
  const [task, , result] = await workspace.logs.read("run/r1");
  const sent = image && [...(await readAttachment(workspace.logs, task.attachments[0].digest))];
  return { outcome, result: result?.text, sent };
}
