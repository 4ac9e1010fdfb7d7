// The VS Code extension: a client of the hub, with no rule of its own. Activating it waits for nothing.

import * as vscode from "vscode";
import { answered, register } from "./commands.ts";
import { Connection } from "./connection.ts";
import { serveControllers } from "./controllers.ts";
import { offerPreview } from "./preview.ts";
import { Reviews } from "./reviews.ts";
import { runCommands } from "./runs.ts";
import { stateOf } from "./state.ts";
import { steering } from "./steering.ts";
import { provideTexts } from "./texts.ts";
import { showThreads } from "./threads.ts";
import { showViews } from "./views.ts";

async function askHub(connection: Connection): Promise<void> {
  const validateInput = (text: string): string | undefined =>
    text === "" || (URL.canParse(text) && /token=/.test(text)) ? undefined : "It ends in #token=…";
  const prompt = "The address that `bothy serve` printed for this folder. Leave it empty for the background hub";
  const link = await answered(
    vscode.window.showInputBox({ title: "Connect to a hub", prompt, password: true, validateInput }),
  );
  await connection.use(link ? new URL(link) : undefined);
}

export function activate(context: vscode.ExtensionContext): void {
  const folder = vscode.workspace.workspaceFolders?.find(({ uri }) => uri.scheme === "file")?.uri;
  if (!folder || !vscode.workspace.isTrusted) return;
  const connection = new Connection(folder, context.secrets);
  const state = stateOf(connection);
  const reviews = new Reviews(state);
  const commands = {
    ...showViews(state, context),
    ...steering(state, reviews),
    ...runCommands(state, reviews),
    ...reviews.commands,
    ...showThreads(connection, context),
    ...offerPreview(connection, context),
    ...serveControllers(connection, context),
    startHub: () => connection.use(undefined),
    connect: () => askHub(connection),
  };
  context.subscriptions.push(connection, provideTexts(), ...register(commands));
  setImmediate(() => connection.connect().catch(() => {}));
}
