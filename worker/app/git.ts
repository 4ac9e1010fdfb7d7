// Source control, for the app's screen.

import { BothyError } from "../errors.ts";
import { originOf } from "../git/address.ts";
import type { DiffOptions } from "../git/diff.ts";
import type { Git } from "../git/git.ts";
import { personsGit } from "../git/persons.ts";
import type { GitStatus } from "../git/status.ts";
import type { GitCredential } from "../ports/git.ts";
import type { Diff } from "../workspace/preview.ts";
import { Workspace } from "../workspace/workspace.ts";
import type { Context } from "./local-engine.ts";

const READS = ["log", "branches"] as const;
const CHANGES = [
  "init",
  "clone",
  "stage",
  "unstage",
  "discard",
  "commit",
  "switch",
  "deleteBranch",
  "merge",
  "take",
  "abortMerge",
  "setRemote",
  "setIdentity",
  "fetch",
  "pull",
  "push",
] as const satisfies readonly (keyof Git)[];

export interface AppGit extends Pick<Git, (typeof READS | typeof CHANGES)[number]> {
  /** Undefined until Git is turned on. */
  status(): Promise<GitStatus | undefined>;
  diff(options: Omit<DiffOptions, "limits">): Promise<Diff>;
  /** For every repository at that address's origin. With no credential, forgets the one that is kept. */
  signIn(address: string, credential?: GitCredential): Promise<void>;
}

export function appGit({ workspace, git: host }: Context): AppGit {
  const open = async (): Promise<Git> => {
    if (!Workspace.engineOf(workspace).privacy) return personsGit(workspace, host);
    throw new BothyError(
      "git-unsupported",
      "A room has no Git of its own. Use Git in a folder that is shared as this room.",
    );
  };
  const call = async (name: keyof Git, values: unknown[]): Promise<unknown> => {
    const git = await open();
    return Reflect.apply(git[name], git, values);
  };
  let last: Promise<unknown> = Promise.resolve();
  /** Two quick clicks would otherwise both start from one index, and the second be refused. */
  const inTurn = (name: keyof Git, values: unknown[]): Promise<unknown> => {
    const result = last.then(() => call(name, values));
    last = result.catch(() => {});
    return result;
  };
  const methods = [
    ...READS.map((name) => [name, (...values: unknown[]) => call(name, values)]),
    ...CHANGES.map((name) => [name, (...values: unknown[]) => inTurn(name, values)]),
  ];
  return {
    ...Object.fromEntries(methods),
    status: async () => {
      const git = await open();
      return (await git.isOn()) ? git.status() : undefined;
    },
    diff: async (options) => (await open()).diff(options),
    signIn: async (address, credential) => host?.signIn(originOf(address), credential),
  };
}
