// The policy as a person reads it: what an agent may do, by its tools and its commands alike.

import type { Workspace } from "../../workspace/workspace.ts";
import type { Mode } from "../journal.ts";
import { grantsOf, namesOf, RIGHT_KINDS, type Right } from "./grants.ts";
import { type ProjectSettings, projectSettings } from "./project-settings.ts";

export interface Rule {
  /** For a screen that words the action in another language. */
  readonly id:
    | Right["kind"]
    | "read"
    | "change"
    | "change-hooks"
    | "change-secrets"
    | "git-commit"
    | "git-push"
    | "provider"
    | "outside";
  readonly action: string;
  /** After `review` it waits as a proposal. With `ask` it needs a grant. */
  readonly verdict: "allowed" | "review" | "ask" | "refused";
  /** Those that have been granted. */
  readonly except?: readonly string[];
}

/** It names hosts, tools and workspace paths only: nothing of the host's own files. */
export interface PolicyView {
  readonly mode: Mode;
  readonly rules: readonly Rule[];
  /** The conversation's own, which can be revoked. */
  readonly grants: readonly Right[];
  readonly project?: Omit<ProjectSettings, "inForce">;
}

export const ACTIONS: Readonly<Record<Right["kind"], string>> = {
  host: "Reach public hosts",
  local: "Reach this computer and its private network",
  secret: "Read secret files in commands",
  tool: "Call the tools of MCP servers",
};

const CHANGES = { automatic: "allowed", review: "review", "read-only": "refused" } as const;

export interface PolicyOptions {
  readonly run?: string;
  /** By default, as a new run would have it. */
  readonly mode?: Mode;
  /** Those that the host gives every run. */
  readonly rights?: readonly Right[];
}

export async function policyOf(workspace: Workspace, options: PolicyOptions = {}): Promise<PolicyView> {
  const project = await projectSettings(workspace);
  const mode = options.mode ?? project?.inForce.mode ?? "review";
  const grants = options.run === undefined ? [] : await grantsOf(workspace, options.run);
  const held = [...(options.rights ?? []), ...(project?.inForce.rights ?? []), ...grants];
  const guarded = mode === "read-only" ? "refused" : "review";
  const rules: Rule[] = [
    { id: "read", action: "Read files, and run commands in the sandbox", verdict: "allowed" },
    { id: "change", action: "Change files", verdict: CHANGES[mode] },
    {
      id: "change-hooks",
      action: "Change hooks, settings and other files that run code on the host",
      verdict: guarded,
    },
    { id: "change-secrets", action: "Change secret files", verdict: guarded },
    ...RIGHT_KINDS.map(
      (kind): Rule => ({ id: kind, action: ACTIONS[kind], verdict: "ask", except: namesOf(held, kind) }),
    ),
    { id: "git-commit", action: "Commit to Git, except on a builder's own branch", verdict: guarded },
    { id: "git-push", action: "Push to a Git remote", verdict: mode === "read-only" ? "refused" : "ask" },
    { id: "provider", action: "Send the conversation to another provider", verdict: "ask" },
    { id: "outside", action: "Read or change anything outside the workspace", verdict: "refused" },
  ];
  if (!project) return { mode, rules, grants };
  const { inForce: _, ...shown } = project;
  return { mode, rules, grants, project: shown };
}
