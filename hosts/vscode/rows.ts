// The rows of the views. A command that is run from one is given it, and otherwise asks which is meant.

import * as vscode from "vscode";
import type { Waiting } from "../../worker/app/conversations.ts";
import type { BuilderView, MemberView } from "../../worker/crew/api.ts";
import type { Issue } from "../../worker/forges/forge.ts";
import type { ShownProposal } from "../../worker/workspace/review.ts";

/** A relayed command gives one of these too. */
export interface Subject {
  readonly builder?: BuilderView;
  /** An agent's address. */
  readonly name?: string;
  readonly issue?: Issue;
  readonly proposal?: ShownProposal;
  readonly question?: Waiting;
}

export interface Row extends vscode.TreeItem, Subject {
  readonly children?: readonly Row[];
}

const ICONS: Readonly<Record<MemberView["state"], readonly [icon: string, colour?: string]>> = {
  queued: ["watch"],
  working: ["sync~spin"],
  checking: ["beaker"],
  reviewing: ["eye"],
  waiting: ["bell-dot", "list.warningForeground"],
  approved: ["pass", "testing.iconPassed"],
  merged: ["git-merge", "testing.iconPassed"],
  done: ["check"],
  failed: ["error", "list.errorForeground"],
  idle: ["account"],
  paused: ["debug-pause"],
};

const iconOf = ([icon, colour]: readonly [string, string?]): vscode.ThemeIcon =>
  new vscode.ThemeIcon(icon, colour ? new vscode.ThemeColor(colour) : undefined);
export const running = (command: string, subject: Subject): vscode.Command => ({
  command: `bothy.${command}`,
  title: command,
  arguments: [subject],
});
export const standingOf = ({ gate, state }: BuilderView): string => (gate ? `gate ${gate.name}` : state);

export function builderRow(builder: BuilderView, description: string, command: string): Row {
  const { id, name, title, state, gate, message, notices, branch, cost, tokens, devServer } = builder;
  const spent = cost ? cost.toFixed(2) : `${tokens} tokens`;
  return {
    id,
    name,
    builder,
    description,
    label: name,
    iconPath: iconOf(ICONS[state]),
    command: running(command, { builder, name }),
    tooltip: [
      title,
      `${branch} · ${standingOf(builder)} · ${spent}`,
      message,
      ...(gate?.remarks ?? []),
      ...notices,
      devServer,
    ]
      .filter(Boolean)
      .join("\n"),
    contextValue: ["builder", gate ? "gate" : state, devServer ? "serving" : "quiet"].join(" "),
  };
}

export function architectRow({ name, state, model, harness, message }: MemberView): Row {
  const address = `architect:${name}`;
  const own = {
    id: address,
    name: address,
    label: name,
    description: `${state} · ${model ?? harness}`,
    tooltip: message,
  };
  return {
    ...own,
    iconPath: iconOf(ICONS[state]),
    contextValue: "architect",
    command: running("openTerminal", { name: address }),
  };
}

export function issueRow(issue: Issue): Row {
  const { id, title, labels } = issue;
  return {
    id,
    issue,
    label: title,
    description: [`#${id}`, ...labels].join(" · "),
    iconPath: iconOf(["issues"]),
    contextValue: "issue",
    command: running("openIssue", { issue }),
  };
}

export function proposalRow(proposal: ShownProposal): Row {
  const { id, reason, author, message } = proposal;
  const own = { id, proposal, label: reason.split("\n")[0], description: author.name, tooltip: message };
  return {
    ...own,
    iconPath: iconOf(["diff"]),
    contextValue: "proposal",
    command: running("openChanges", { proposal }),
  };
}

export function questionRow(question: Waiting): Row {
  const label = "request" in question ? question.request.question : question.question.text;
  return {
    id: question.id,
    question,
    label,
    description: question.title,
    iconPath: iconOf(["question"]),
    command: running("answer", { question }),
  };
}
