// A person and agents who work on a workspace in text.

import type { FileChange } from "../../worker/workspace/file-change.ts";
import type { ViewOptions } from "../../worker/workspace/session.ts";
import type { Workspace } from "../../worker/workspace/workspace.ts";
import type { WorkspaceView } from "../../worker/workspace/workspace-view.ts";

export const encode = (text: string) => new TextEncoder().encode(text);
export const decode = (bytes: Uint8Array) => new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes);
export const write = (path: string, text: string): FileChange => ({ op: "write", path, content: encode(text) });

export function actor(view: WorkspaceView) {
  const land = (...changes: FileChange[]) => view.land(changes, { reason: "a test" }) as Promise<Record<string, never>>;
  return {
    view,
    land,
    read: async (path: string) => decode(await view.read(path, 0, 2 ** 30)),
    write: (path: string, text: string) => land(write(path, text)),
    remove: (path: string) => land({ op: "remove", path }),
    command: async () => actor(await view.startCommand()),
  };
}

export async function agentIn(workspace: Workspace, run = "r1", options: ViewOptions = {}) {
  return actor(await workspace.view({ author: { kind: "agent", name: "model", run }, ...options }));
}

/** Saves files as a person who has not opened them. */
export async function save(workspace: Workspace, files: Record<string, string>) {
  return actor(await workspace.view()).land(...Object.entries(files).map(([path, text]) => write(path, text)));
}

/** Every file's text, every link's target after an arrow, and every empty folder with a slash. */
export async function contentsOf(workspace: Workspace) {
  const view = await workspace.view();
  const found: [string, string][] = [];
  const visit = async (path: string) => {
    const entry = await view.stat(path);
    const names = (await view.list(path)).map(({ name }) => name).sort();
    if (entry?.kind === "file") found.push([path, decode(await view.peek.read(path, 0, 2 ** 30))]);
    else if (entry?.kind === "link") found.push([path, `-> ${entry.target}`]);
    else if (path && names.length === 0) found.push([`${path}/`, ""]);
    for (const name of names) await visit(path ? `${path}/${name}` : name);
  };
  await visit("");
  return Object.fromEntries(found);
}

/** Long enough for a file system's clock to move on. */
export const aMoment = () => new Promise((resolve) => setTimeout(resolve, 25));
