// `bothy doctor`: tries each part of the set-up, and says how to mend what fails.

import { isAssistant } from "../../../worker/agent/models/providers.ts";
import { Core } from "../../../worker/core/core.ts";
import { protocolNames, readProtocol } from "../../../worker/crew/project.ts";
import { findManifest } from "../../../worker/environments/shelf.ts";
import { BothyError } from "../../../worker/errors.ts";
import { findBackgroundHub } from "../../hub/background.ts";
import { compileCore } from "../../node/core.ts";
import { DIALECTS } from "../../node/crew/dialects.ts";
import { ask, attempt, mainCheckoutOf } from "../../node/crew/git.ts";
import { findProgram } from "../../node/crew/harnesses.ts";
import { readCrewSettings } from "../../node/crew/settings.ts";
import { homeShelf } from "../../node/environments/index.ts";
import { forgeOf } from "../../node/forges.ts";
import { bothyHome } from "../../node/home.ts";
import { connect } from "../../node/models.ts";
import { choiceOf } from "../agent-flags.ts";
import { EXIT, type Invocation } from "../invocation.ts";
import { paint, print, printable, printJson } from "../output.ts";
import { withWorkspace } from "../workspace.ts";

/** A note is something that is absent, and that nothing here needs yet. */
type Finding = readonly [state: "ok" | "note" | "failed", detail: string];

const MARKS = { ok: ["green", "✓"], note: ["dim", "·"], failed: ["red", "✗"] } as const;

function checksFor(folder: string): Record<string, () => Promise<Finding>> {
  const main = mainCheckoutOf(folder).catch(() => undefined);
  const settings = main.then((at = folder) => withWorkspace(at, (workspace) => readCrewSettings(workspace, at)));
  settings.catch(() => {});
  const harness = (kind: string) => async (): Promise<Finding> => {
    const { builder, architect, reviewers = [] } = await settings.catch(() => ({}) as Awaited<typeof settings>);
    const isWanted = [builder, architect, ...reviewers].some((choice) => choice?.harness === kind && !choice.command);
    const path = findProgram(kind);
    return path
      ? ["ok", path]
      : [isWanted ? "failed" : "note", `It is not on PATH.${isWanted ? " Your settings name it, so install it." : ""}`];
  };
  return {
    Core: async () =>
      Core.start(await compileCore()).then((): Finding => ["ok", `It runs on Node ${process.versions.node}.`]),
    Workspace: () =>
      withWorkspace(folder, async (workspace) =>
        workspace.log({ limit: 1 }).then((): Finding => ["ok", `Its history is in ${bothyHome()}.`]),
      ),
    Sandbox: async () =>
      (await findManifest(homeShelf(), "base"))
        ? ["ok", "The base environment is built."]
        : ["note", "The base environment will be fetched on first use, or now by `bothy env add base`."],
    Model: async () => {
      const choice = choiceOf({});
      if (!choice || isAssistant(choice))
        return ["note", "None is the default, so runs use the built-in assistant. See `bothy model add --default`."];
      await connect(choice);
      return ["ok", `${choice.model} has what it needs to connect.`];
    },
    Hub: async () =>
      findBackgroundHub().then(
        (hub): Finding => (hub ? ["ok", hub.address] : ["note", "The background hub starts when it is needed."]),
      ),
    Git: async () =>
      (await main)
        ? ["ok", await ask(folder, ["version"])]
        : ["note", "A crew needs Git 2.31 or newer, and a repository with a commit."],
    Settings: async () => {
      const { isTrusted } = await settings;
      await withWorkspace((await main) ?? folder, async (workspace) =>
        Promise.all((await protocolNames(workspace)).map((name) => readProtocol(workspace, name))),
      );
      return ["ok", `They and the protocols can be read. This folder's own are ${isTrusted ? "" : "not "}trusted.`];
    },
    Forge: async () => {
      const { issues } = await forgeOf(
        await attempt(folder, ["remote", "get-url", "--push", "origin"]),
        await settings,
      );
      await issues?.list(1);
      return issues
        ? ["ok", "It lists this project's issues."]
        : ["note", "There is none, so tasks live in the ledger and merges are local."];
    },
    ...Object.fromEntries(Object.keys(DIALECTS).map((kind) => [kind, harness(kind)])),
  };
}

export async function doctor({ folder, options }: Invocation): Promise<number> {
  const failed = (error: Error): Finding => [
    "failed",
    error instanceof BothyError ? `${error.message} ${error.hint}` : error.message,
  ];
  const findings = await Promise.all(
    Object.entries(checksFor(folder)).map(async ([name, check]) => {
      const [state, detail] = await check().catch(failed);
      return { name, state, detail };
    }),
  );
  if (options.json) printJson(findings);
  else
    for (const { name, state, detail } of findings)
      print(`${paint(MARKS[state][0], MARKS[state][1])} ${name.padEnd(10)} ${printable(detail)}`);
  return findings.some(({ state }) => state === "failed") ? EXIT.failed : EXIT.done;
}
