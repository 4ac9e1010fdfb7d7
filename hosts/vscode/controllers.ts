// Tells the hub where the person's attention is, and runs the commands that a controller relays to this window.

import * as vscode from "vscode";
import type { RoomEvent } from "../../worker/sync/api.ts";
import type { Commands } from "./commands.ts";
import type { Connection } from "./connection.ts";
import { TERMINAL_PREFIX } from "./steering.ts";

const PAUSE_MS = 5 * 60_000;

/** The editor's command for each of the hub's verbs that means something here. */
const COMMANDS: Readonly<Record<string, string>> = {
  "open-terminal": "bothy.openTerminal",
  "open-changes": "bothy.openChanges",
  "open-issue": "bothy.openIssue",
  "cycle-grouping": "bothy.cycleGrouping",
  "first-file": "bothy.firstFile",
  "next-file": "bothy.nextFile",
  "first-hunk": "bothy.firstHunk",
  "next-hunk": "bothy.nextHunk",
  "next-tab": "workbench.action.nextEditor",
  "previous-tab": "workbench.action.previousEditor",
  "close-tab": "workbench.action.closeActiveEditor",
  "open-palette": "workbench.action.showCommands",
};

function obey({ folder }: Connection, { verb, args }: Extract<RoomEvent, { type: "command" }>): unknown {
  const { path, line = 1, name, id } = args as { path?: string; line?: number; name?: string; id?: string };
  if (verb === "open-file" && path && !path.split(/[\\/]/).includes(".."))
    return vscode.commands.executeCommand("vscode.open", vscode.Uri.joinPath(folder, path), {
      selection: new vscode.Range(line - 1, 0, line - 1, 0),
    });
  const command = Object.hasOwn(COMMANDS, verb) ? COMMANDS[verb] : undefined;
  return (
    command && vscode.commands.executeCommand(command, ...(command.startsWith("bothy.") ? [{ name: name ?? id }] : []))
  );
}

export function serveControllers(connection: Connection, { subscriptions }: vscode.ExtensionContext): Commands {
  const pausedUntilMs = new Map<string, number>();
  /** Through the editor, so that it opens where the person is, also when the folder is remote. */
  const open = async (url: string): Promise<void> => {
    // Its query may hold a secret.
    const hook = url.split("?")[0] as string;
    if (Date.now() < (pausedUntilMs.get(hook) ?? 0)) return;
    if (await Promise.resolve(vscode.env.openExternal(vscode.Uri.parse(url))).catch(() => false)) return;
    if (!pausedUntilMs.has(hook))
      vscode.window.showWarningMessage(`The hook ${hook} could not be opened, and is paused.`);
    pausedUntilMs.set(hook, Date.now() + PAUSE_MS);
  };
  const note = async (activity: "window-focus" | "builder-active", builder?: string): Promise<void> => {
    if (!vscode.window.state.focused) return;
    const request = { activity, builder, window: connection.window, opensLinks: true };
    const { links = [] } = await connection
      .call<{ links?: string[] }>("activity", request)
      .catch(() => ({ links: [] }));
    await Promise.all(links.map(open));
  };
  subscriptions.push(
    vscode.window.onDidChangeWindowState(() => note("window-focus")),
    vscode.window.onDidChangeActiveTerminal((terminal) => {
      const name = terminal?.name.startsWith(TERMINAL_PREFIX) && terminal.name.slice(TERMINAL_PREFIX.length);
      if (name && !name.includes(":")) note("builder-active", name);
    }),
    connection.onEvent((event) => {
      if (event.type === "hello" || event.type === "reset") note("window-focus");
      if (event.type === "command" && vscode.window.state.focused)
        obey(connection, event as Extract<RoomEvent, { type: "command" }>);
    }),
  );
  return { noteBuilder: ({ name }) => note("builder-active", name) };
}
