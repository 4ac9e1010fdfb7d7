// `bothy policy` and `bothy trust`: what an agent may do here, and the person's say in that.

import { standingRights } from "../../../worker/agent/bench.ts";
import { findRun } from "../../../worker/agent/conversations.ts";
import { type Entry, journalOf, settingsIn } from "../../../worker/agent/journal.ts";
import { grantRight, type Right, revokeRight } from "../../../worker/agent/policy/grants.ts";
import { projectSettings, SETTINGS_PATH, trustSettings } from "../../../worker/agent/policy/project-settings.ts";
import { policyOf } from "../../../worker/agent/policy/table.ts";
import { BothyError } from "../../../worker/errors.ts";
import { EXIT, type Invocation } from "../invocation.ts";
import { Keyboard } from "../keyboard.ts";
import { networkOf } from "../network.ts";
import { notice, oneLine, print, printJson } from "../output.ts";
import { printPolicy } from "../run-policy.ts";
import { withWorkspace, workspacePath } from "../workspace.ts";

const CODE_CHARACTERS = 12;

export const show = ({ folder, args: [run], options }: Invocation): Promise<number> =>
  withWorkspace(folder, async (workspace) => {
    const { logs } = workspace;
    const journal = run === undefined ? [] : await logs.read<Entry>(journalOf((await findRun(logs, run)).id));
    const rights = standingRights({ sandbox: { network: networkOf({}, workspace.id) } });
    const policy = await policyOf(workspace, { run, mode: settingsIn(journal)?.mode, rights });
    if (options.json) printJson(policy);
    else printPolicy(policy);
    return EXIT.done;
  });

const changing =
  (change: typeof grantRight, verb: string) =>
  ({ folder, args: [run = "", kind = "", typed = ""] }: Invocation): Promise<number> =>
    withWorkspace(folder, async (workspace) => {
      await findRun(workspace.logs, run);
      const name = kind === "secret" ? workspacePath(folder, typed) : typed;
      await change(workspace, run, { kind, name } as Right);
      print(`${verb} ${kind} ${oneLine(name)} for run ${run}.`);
      return EXIT.done;
    });

export const allow = changing(grantRight, "Allowed");
export const revoke = changing(revokeRight, "Revoked");

async function agrees(): Promise<boolean> {
  if (!process.stdin.isTTY || !process.stderr.isTTY) return false;
  const keyboard = new Keyboard();
  return /^y(es)?$/i.test((await keyboard.ask("Trust it? [y/N] ").finally(() => keyboard.close())) ?? "");
}

export const trust = ({ folder, options }: Invocation<{ revoke?: boolean; confirm?: string }>): Promise<number> =>
  withWorkspace(folder, async (workspace) => {
    if (options.revoke) {
      await trustSettings(workspace, undefined);
      print(`${SETTINGS_PATH} is no longer trusted.`);
      return EXIT.done;
    }
    const { digest = "", asks = [], isTrusted = false } = (await projectSettings(workspace)) ?? {};
    const code = digest.slice(0, CODE_CHARACTERS);
    if (options.confirm !== undefined && options.confirm !== code)
      throw new BothyError("untrusted", `That code is not for ${SETTINGS_PATH} as it is now.`);
    if (!options.json) {
      print(asks.length === 0 ? "Nothing here needs your trust." : `${SETTINGS_PATH} asks that an agent may:`);
      for (const ask of asks) print(`  ${oneLine(ask)}`);
    }
    const isOpen = asks.length > 0 && !isTrusted;
    const isGiven = isOpen && (options.confirm !== undefined || (!options.json && (await agrees())));
    if (isGiven) await trustSettings(workspace, digest);
    if (options.json) printJson({ asks, code, isTrusted: isTrusted || isGiven });
    else if (isOpen && !isGiven) notice(`It is not trusted. To trust exactly this: bothy trust --confirm ${code}`);
    else if (asks.length > 0) notice("It is trusted, until it changes or you run `bothy trust --revoke`.");
    return isOpen && !isGiven ? EXIT.waiting : EXIT.done;
  });
