// How commands are registered, how they ask, and how their failures are shown.

import * as vscode from "vscode";
import type { BuilderView } from "../../worker/crew/api.ts";
import { BothyError } from "../../worker/errors.ts";
import { type Subject, standingOf } from "./rows.ts";
import type { State } from "./state.ts";

/** By their names after `bothy.`. */
export type Commands = Readonly<Record<string, (subject: Subject) => unknown>>;

/** A link in a notification can run a command, and these words may be an agent's. */
export const inert = (text: string): string => text.replaceAll("](", "] (");

export const tell = (text: string): void => void vscode.window.showInformationMessage(inert(text));

/** The command ends quietly if the person gives no answer. */
export async function answered<T>(asking: Thenable<T | undefined>): Promise<T> {
  const answer = await asking;
  if (answer === undefined) throw new vscode.CancellationError();
  return answer;
}

export function ask(title: string, prompt?: string): Promise<string> {
  return answered(
    vscode.window.showInputBox({
      title,
      prompt,
      ignoreFocusOut: true,
      validateInput: (text) => (text.trim() ? undefined : " "),
    }),
  );
}

export async function pick<T>(
  title: string,
  items: readonly (vscode.QuickPickItem & { readonly value: T })[],
): Promise<T> {
  if (items.length === 0) throw new Error(`${title}: there is nothing to choose from.`);
  return (await answered(vscode.window.showQuickPick(items, { title, matchOnDescription: true, matchOnDetail: true })))
    .value;
}

export async function confirm(question: string, detail: string, action: string): Promise<void> {
  await answered(vscode.window.showInformationMessage(question, { modal: true, detail }, action));
}

/** As it is now: the one that the subject names, or else one that the person picks. */
export async function builderOf(
  { crew }: State,
  { builder, name }: Subject,
  title: string,
  fits = (_: BuilderView): boolean => true,
): Promise<BuilderView> {
  const { builders } = crew.value;
  const named = builders.find((each) => (builder ? each.id === builder.id : each.name === name));
  if (!named && (builder ?? name)) throw new Error(`There is no builder called ${builder?.name ?? name} now.`);
  return (
    named ??
    pick(
      title,
      builders
        .filter(fits)
        .map((value) => ({ label: value.name, description: standingOf(value), detail: value.title, value })),
    )
  );
}

async function showFailure(error: Error): Promise<void> {
  if (error instanceof vscode.CancellationError) return;
  const actions = error instanceof BothyError && error.code === "no-hub" ? ["Start the Hub"] : [];
  if (await vscode.window.showErrorMessage(inert(error.message), ...actions))
    vscode.commands.executeCommand("bothy.startHub");
}

export function register(commands: Commands): vscode.Disposable[] {
  return Object.entries(commands).map(([name, run]) =>
    vscode.commands.registerCommand(`bothy.${name}`, async (subject: Subject = {}) => {
      try {
        await run(subject);
      } catch (error) {
        showFailure(error as Error);
      }
    }),
  );
}
