// The rights that a person can give an agent, and those that they have given to one conversation.

import { BothyError } from "../../errors.ts";
import { type NetworkOptions, Policy } from "../../sandbox/network/policy.ts";
import { isSecret } from "../../workspace/path-kinds.ts";
import { checkPath } from "../../workspace/paths.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { besideRun } from "../journal.ts";

/**
 * To reach a public `host`, or a `local` one; for commands to read a `secret` file; to call a `tool` of an MCP server,
 * named `SERVER/TOOL`, or `SERVER` for all of them.
 */
export const RIGHT_KINDS = ["host", "local", "secret", "tool"] as const;

export interface Right {
  readonly kind: (typeof RIGHT_KINDS)[number];
  readonly name: string;
}

export const sameRight = (a: Right, b: Right): boolean => a.kind === b.kind && a.name === b.name;

export const rightsOf = (kind: Right["kind"], names: readonly string[] = []): Right[] =>
  names.map((name) => ({ kind, name }));

export const namesOf = (rights: readonly Right[], wanted: Right["kind"]): string[] => [
  ...new Set(rights.filter(({ kind }) => kind === wanted).map(({ name }) => name)),
];

export const networkOf = (rights: readonly Right[]): NetworkOptions => ({
  hosts: namesOf(rights, "host"),
  local: namesOf(rights, "local"),
});

/** Throws for a right that could never apply. */
export function checkRight(right: Right): Right {
  const { kind, name } = right;
  if (!RIGHT_KINDS.includes(kind) || !name)
    throw new BothyError("usage", `A right is one of ${RIGHT_KINDS.join(", ")}, and a name.`);
  if (kind === "secret" && !isSecret(checkPath(name)))
    throw new BothyError("usage", `${name} is not a secret file, so it needs no grant.`);
  new Policy(networkOf([right]));
  return { kind, name };
}

/** Logs travel in an archive. What a person decided must not, so it names the workspace where they did. */
export async function readDecision<T>({ logs, id, scope }: Workspace, log: string): Promise<T | undefined> {
  const decisions = await logs.read<{ id?: string; scope: string; value?: T }>(log);
  return decisions.findLast((decision) => decision.id === id && decision.scope === scope)?.value;
}

export const writeDecision = ({ logs, id, scope }: Workspace, log: string, value: unknown): Promise<void> =>
  logs.append(log, { id, scope, value });

export const grantsOf = async (workspace: Workspace, run: string): Promise<Right[]> =>
  (await readDecision<Right[]>(workspace, besideRun(run, "grants"))) ?? [];

/** It holds from the run's next call, until it is revoked or the conversation is deleted. */
export async function grantRight(workspace: Workspace, run: string, right: Right): Promise<void> {
  const others = (await grantsOf(workspace, run)).filter((held) => !sameRight(held, right));
  await writeDecision(workspace, besideRun(run, "grants"), [...others, checkRight(right)]);
}

export async function revokeRight(workspace: Workspace, run: string, right: Right): Promise<void> {
  const held = await grantsOf(workspace, run);
  const others = held.filter((other) => !sameRight(other, right));
  if (others.length === held.length) throw new BothyError("no-grant", `Run ${run} has no grant for ${right.name}.`);
  await writeDecision(workspace, besideRun(run, "grants"), others);
}
