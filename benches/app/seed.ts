// Runs in the page: gives the sample a long conversation, as the agent would have journalled it.

import { openWorkspace } from "../../hosts/browser/open-workspace.ts";
import { touchRun } from "../../worker/agent/conversations.ts";
import { type Entry, journalOf } from "../../worker/agent/journal.ts";

export async function seedConversation(run: string, messages: number): Promise<void> {
  const workspace = await openWorkspace("sample");
  const turns = Array.from({ length: messages / 2 }, (_, turn): Entry[] => {
    const extras = [
      "",
      "\n\n- one\n- two\n- three",
      "\n\n```python\nprint(sum(range(10)))\n```",
      "\n\n| a | b |\n|---|---|\n| 1 | 2 |",
    ];
    const text = `Answer **${turn}**. ${"The path climbs beside the burn to the pass. ".repeat(1 + (turn % 7))}${extras[turn % extras.length]}`;
    return [
      { type: "task", text: `Question ${turn}`, model: { model: "assistant" }, mode: "review", environments: [] },
      { type: "reply", text, calls: [], isCut: false, usage: { inputTokens: 100, outputTokens: 50 } },
      { type: "end", outcome: "done" },
    ];
  });
  await workspace.logs.append(journalOf(run), ...turns.flat());
  await touchRun(workspace.logs, run, "A long conversation");
  await workspace.close();
}
