// The commands that steer a crew.

import * as vscode from "vscode";
import type { BuilderView } from "../../worker/crew/api.ts";
import { architectRequest } from "../../worker/crew/grouping.ts";
import { answered, ask, builderOf, type Commands, confirm, pick, tell } from "./commands.ts";
import { bothyCommand } from "./connection.ts";
import type { Reviews } from "./reviews.ts";
import type { Subject } from "./rows.ts";
import type { State } from "./state.ts";
import { textAt } from "./texts.ts";

export const TERMINAL_PREFIX = "Bothy: ";

export function steering(state: State, reviews: Reviews): Commands {
  const { crew, folder } = state.connection;
  const addressOf = async ({ name }: Subject, title: string): Promise<string> => {
    const { architects, builders } = state.crew.value;
    const all = [...architects.map((each) => `architect:${each.name}`), ...builders.map((each) => each.name)];
    return (
      name ??
      pick(
        title,
        all.map((value) => ({ label: value, value })),
      )
    );
  };
  const showTerminal = (name: string): void => {
    const own = {
      name: TERMINAL_PREFIX + name,
      shellPath: bothyCommand(),
      shellArgs: ["crew", "attach", "--", name],
      cwd: folder,
    };
    const open = vscode.window.terminals.find((terminal) => terminal.name === own.name && !terminal.exitStatus);
    (
      open ?? vscode.window.createTerminal({ ...own, isTransient: true, iconPath: new vscode.ThemeIcon("hubot") })
    ).show();
  };
  const atGate = ({ gate }: BuilderView): boolean => gate !== undefined;

  return {
    openTerminal: async (subject) => showTerminal(await addressOf(subject, "Open a terminal")),
    spawn: async ({ issue }) => {
      const protocols = crew.protocols();
      protocols.catch(() => {});
      const typed = issue?.id ?? (await ask("Spawn a builder", "A task, or an issue such as #1234")).trim();
      const choices = (await protocols).map(({ name, about, phases }) => ({
        label: name,
        description: about,
        detail: phases.join(" → "),
        value: name,
      }));
      const protocol = await pick("Under which protocol?", choices);
      const isIssue = issue !== undefined || /^(#?\d+|[A-Z]+-\d+)$/.test(typed);
      const { name, branch } = await crew.spawn({ protocol, ...(isIssue ? { issue: typed } : { task: typed }) });
      tell(`${name} has started on ${branch}.`);
    },
    send: async (subject) => {
      const to = await addressOf(subject, "Send a message to");
      await crew.send({ to, text: await ask(`Message ${to}`) });
    },
    approve: async (subject) => {
      if (subject.proposal) return reviews.decide(subject.proposal, true);
      const builder = await builderOf(state, subject, "Approve a gate", atGate);
      const { gate, name, reviews: verdicts } = builder;
      // It may reach one at any moment, and that must not be opened unasked.
      if (!gate) throw new Error(`${name} waits at no gate.`);
      const digest = await reviews.seenOf(builder);
      const said = [
        ...gate.remarks,
        ...verdicts.map(({ reviewer, verdict }) => `${reviewer}: ${verdict ?? "abstains"}`),
      ];
      await confirm(`Approve the gate ${gate.name} of ${name}?`, said.join("\n").slice(0, 1500), "Approve");
      tell(`You have approved the gate ${(await crew.approve({ name: builder.id, digest })).gate} of ${name}.`);
    },
    reject: async (subject) => {
      if (subject.proposal) return reviews.decide(subject.proposal, false);
      const { id, name } = await builderOf(state, subject, "Send back", atGate);
      await crew.reject({ name: id, reason: await ask(`Send ${name} back`, "What should change?") });
    },
    merge: async (subject) => {
      const { id, name } = await builderOf(state, subject, "Merge", (each) => each.state === "approved");
      tell(`${name} is merged as ${(await crew.merge({ name: id })).commit.slice(0, 12)}.`);
    },
    retry: async (subject) =>
      crew.retry({ name: (await builderOf(state, subject, "Let it go on", (each) => each.state === "failed")).id }),
    cleanUp: async (subject) => {
      const { id, name } = await builderOf(state, subject, "Clean up");
      await confirm(
        `Clean up ${name}?`,
        "Its worktree is removed. Work that was not merged is saved under a Git ref.",
        "Clean Up",
      );
      const { savedAs } = await crew.cleanUp({ name: id });
      if (savedAs) tell(`Its work is saved as ${savedAs}.`);
    },
    addArchitect: async () => {
      const [{ architects }, { defaultModel }] = await Promise.all([
        crew.status(),
        state.connection.engine.settings.read(),
      ]);
      if (architects[0]?.harness === "built-in" && !architects[0].model && !defaultModel) {
        const detail =
          "main makes and briefs new architects, and has no model yet. " +
          "Set a default with `bothy model add NAME MODEL --default`, " +
          "or set crew.architect in your settings, and send main a message to start it. " +
          "Or add one yourself: `bothy crew architect NAME BRIEF`.";
        await confirm("main has not been started.", detail, "Ask main Anyway");
      }
      const name = await ask("Add an architect", "Its name");
      await crew.send({ to: "architect:main", text: architectRequest(name, await ask(`What is ${name} for?`)) });
      showTerminal("architect:main");
    },
    openIssue: async (subject) => {
      const {
        id,
        title,
        body,
        url,
        comments = [],
      } = subject.issue?.url
        ? subject.issue
        : await crew.issue({
            id:
              subject.issue?.id ?? subject.name ?? (await ask("Open an issue", "Its id, such as 1234 or #1234")).trim(),
          });
      if (url && /^https?:/.test(url)) return vscode.env.openExternal(vscode.Uri.parse(url));
      const text = [`# ${title}`, body, ...comments.map((comment) => `**${comment.author}:** ${comment.body}`)].join(
        "\n\n",
      );
      return vscode.commands.executeCommand("vscode.openWith", textAt(`Task ${id}.md`, text), "bothy.preview");
    },
    addTask: async () => {
      await crew.addTask({ title: await ask("Add a task") });
      await vscode.commands.executeCommand("bothy.refreshBacklog");
    },
    startDevServer: async (subject) => {
      const { id, name } = await builderOf(state, subject, "Start a dev server");
      const { url = "" } = await crew.devServer({ name: id, isOn: true });
      showTerminal(`${name}:dev`);
      await answered(vscode.window.showInformationMessage(`${name} is starting at ${url}`, "Open"));
      await vscode.env.openExternal(vscode.Uri.parse(url));
    },
    stopDevServer: async (subject) =>
      crew.devServer({
        name: (await builderOf(state, subject, "Stop a dev server", (each) => !!each.devServer)).id,
        isOn: false,
      }),
  };
}
