// Runs the agent in this process, in a real folder, against a scripted model.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { nodeAgentHost } from "../../hosts/node/agent-host.ts";
import { openWorkspace } from "../../hosts/node/workspace/open.ts";
import { type AgentOptions, runAgent } from "../../worker/agent/run.ts";
import { mockModel, type Script } from "../support/mock-model.ts";
import { scratchFolder, writeFiles } from "../support/scratch.ts";

export async function agentIn(files: Record<string, string | Uint8Array> = {}) {
  const folder = scratchFolder(files);
  const workspace = await openWorkspace(folder, { home: scratchFolder() });
  onTestFinished(() => workspace.close());
  return {
    folder,
    workspace,
    read: (path: string, encoding: BufferEncoding = "utf8") => readFileSync(join(folder, path), encoding),
    write: (changed: Record<string, string>) => writeFiles(folder, changed),
    /** The model follows the script, and then says that it is done. */
    run: async (script: Script, options: Partial<AgentOptions> = {}) => {
      const { baseUrl, requests } = await mockModel([...script, { text: "Done." }]);
      const end = await runAgent({
        ...nodeAgentHost,
        workspace,
        // Each script has a service of its own.
        maySwitchProvider: true,
        run: "r1",
        task: "A task",
        mode: "automatic",
        model: { model: "mock", baseUrl },
        ...options,
      });
      return { end, requests, results: requests.at(-1)?.results ?? [] };
    },
  };
}

export const call = (name: string, input: object | string) => ({ calls: [[name, input]] as [string, object][] });
export const edit = (path: string, old_text: string, new_text: string, replace_all?: boolean) =>
  call("edit_file", { path, old_text, new_text, replace_all });
