// The commands that steer a crew.

import { resolve } from "node:path";
import { text as readAll } from "node:stream/consumers";
import type { HarnessChoice, HarnessKind } from "../../../worker/crew/api.ts";
import type { Subject } from "../../../worker/crew/prompts.ts";
import { choiceOf, type ModelFlags } from "../agent-flags.ts";
import { callAsAgent, crewAt } from "../crew.ts";
import { harnessed } from "../harnessed.ts";
import { EXIT, type Handler, type Invocation } from "../invocation.ts";
import { notice, oneLine, paint, print, printable, printJson, type Style } from "../output.ts";
import { whileBusy } from "../progress.ts";
import { printReceipts } from "../receipts.ts";

interface HarnessFlags extends ModelFlags {
  readonly harness?: HarnessKind;
  readonly command?: string;
  readonly readOnly?: boolean;
}

interface SpawnFlags
  extends HarnessFlags,
    Partial<Record<"task" | "name" | "protocol" | "architect" | "area" | "root", string>> {
  readonly with?: readonly string[];
}

/** So that an approval here names what was shown here, whatever the app has shown since. */
const CLIENT = harnessed() ? undefined : "command line";
const LINE_STYLES: Readonly<Record<string, Style>> = { "+": "green", "-": "red", "@": "cyan" };

export function report<T>({ options }: Invocation, result: T, show: (result: T) => void): number {
  if (options.json) printJson(result ?? {});
  else show(result);
  return EXIT.done;
}

/** With no flag, the settings choose. */
function harnessFrom(flags: HarnessFlags): HarnessChoice & { isReadOnly?: boolean } {
  const { harness, command, model, baseUrl, api, thinking, readOnly } = flags;
  const isOthers = command !== undefined || (harness ?? "built-in") !== "built-in";
  if (isOthers && model) return { harness, command, model: { model }, isReadOnly: readOnly };
  const chosen = (model ?? baseUrl ?? api ?? thinking) === undefined ? undefined : choiceOf(flags);
  return { harness, command, model: chosen, isReadOnly: readOnly };
}

export const spawn: Handler<SpawnFlags> = async (invocation) => {
  const { folder, args, options } = invocation;
  const { task, name, protocol, architect, area, root } = options;
  const sandbox = { with: options.with?.flatMap((names) => names.split(",")), root: root && resolve(root) };
  const request = { issue: args[0], task, name, protocol, architect, area, ...sandbox, ...harnessFrom(options) };
  return report(invocation, await (await crewAt(folder)).spawn(request), (builder) => {
    print(`${builder.name} has started on ${builder.branch}, under the protocol ${builder.protocol}.`);
    if (builder.harness !== "built-in") notice(`${builder.harness} runs on this computer, outside the sandbox.`);
    else if (!builder.model)
      notice("It has no language model, so it follows only the built-in assistant's few requests. See --model.");
    notice(paint("dim", `Watch it with: bothy crew attach ${builder.name}`, process.stderr));
  });
};

export const addArchitect: Handler<HarnessFlags> = async (invocation) => {
  const [name = "", ...brief] = invocation.args;
  const added = await (await crewAt(invocation.folder)).addArchitect({
    name,
    brief: brief.join(" "),
    ...harnessFrom(invocation.options),
  });
  return report(invocation, added, () => print(`Its address is architect:${name}.`));
};

export const send: Handler<object> = async (invocation) => {
  const [to = "", ...words] = invocation.args;
  const text = words.join(" ") === "-" ? await readAll(process.stdin) : words.join(" ");
  return report(invocation, await (await crewAt(invocation.folder)).send({ to, text }), () =>
    notice(`It is in ${to}'s inbox.`),
  );
};

export const done: Handler<object> = async (invocation) =>
  report(invocation, await callAsAgent("done", { text: invocation.args.join(" ") }), () => {});

export const diff: Handler<object> = async (invocation) => {
  const found = await (await crewAt(invocation.folder)).diff({ name: invocation.args[0] as string, client: CLIENT });
  return report(invocation, found, ({ files, digest }) => {
    for (const { path, change, patch } of files) {
      const before = change === "added" ? "/dev/null" : `a/${oneLine(path)}`;
      const after = change === "removed" ? "/dev/null" : `b/${oneLine(path)}`;
      print(paint("bold", `--- ${before}\n+++ ${after}`));
      for (const line of (patch || "\\ Empty, binary or secret\n").split("\n").slice(0, -1))
        print(paint(LINE_STYLES[line[0] ?? ""] ?? "reset", printable(line)));
    }
    notice(files.length > 0 ? `Digest ${digest}` : "It has changed nothing yet.");
  });
};

export const approve: Handler<{ digest?: string }> = async (invocation) => {
  const [crew, name] = [await crewAt(invocation.folder), invocation.args[0] as string];
  const approval = await crew.approve({ name, digest: invocation.options.digest, client: CLIENT });
  const now = (await crew.status()).builders.find((builder) => builder.name === name);
  return report(invocation, approval, ({ gate, digest }) => {
    print(`You have approved the gate ${gate} of ${name}, at ${digest.slice(0, 12)}.`);
    if (now?.state === "approved")
      print(
        `${now.pullRequest ? `Its pull request is ${now.pullRequest}\n` : ""}Merge it with: bothy crew merge ${name}`,
      );
  });
};

export const reject: Handler<object> = async (invocation) => {
  const [name = "", ...words] = invocation.args;
  const result = await (await crewAt(invocation.folder)).reject({ name, reason: words.join(" ") || undefined });
  return report(invocation, result, () =>
    print(
      words.length > 0
        ? `${name} is working on that.`
        : `Tell ${name} what to change with \`bothy crew send\`, or clean it up.`,
    ),
  );
};

export const merge: Handler<object> = async (invocation) => {
  const crew = await crewAt(invocation.folder);
  const name = invocation.args[0] as string;
  const merged = await whileBusy("Merging, with checks if the base has moved", () => crew.merge({ name }));
  return report(invocation, merged, ({ commit, url }) =>
    print(`Merged as ${commit.slice(0, 12)}. ${url ?? ""}`.trim()),
  );
};

export const consult: Handler<Omit<ModelFlags, "model"> & { model?: string[]; reviewer?: HarnessKind[] }> = async (
  invocation,
) => {
  const { model = [], reviewer = [], ...service } = invocation.options;
  const [name = "", subject] = invocation.args;
  const reviewers = [
    ...model.map((each) => ({ model: choiceOf({ ...service, model: each }) })),
    ...reviewer.map((harness) => ({ harness })),
  ];
  notice("The reviewers are reading it…");
  const reviews = await (await crewAt(invocation.folder)).consult({
    name,
    subject: subject as Subject,
    reviewers: reviewers.length > 0 ? reviewers : undefined,
  });
  report(invocation, reviews, () => {
    for (const { reviewer, verdict, text } of reviews)
      print(`${paint("bold", `${oneLine(reviewer)}: ${verdict ?? "abstains"}`)}\n${printable(text)}\n`);
  });
  const verdicts = reviews.flatMap(({ verdict }) => verdict ?? []);
  if (verdicts.length === 0) notice("Nobody gave a verdict, so it has not been reviewed.");
  return verdicts.length === 0 || verdicts.includes("REQUEST_CHANGES") ? EXIT.failed : EXIT.done;
};

export const rollBack: Handler<object> = async (invocation) => {
  const [name = "", phase = ""] = invocation.args;
  return report(invocation, await (await crewAt(invocation.folder)).rollBack({ name, phase }), () =>
    print(`${name} is starting the phase ${phase} again.`),
  );
};

export const retry: Handler<object> = async (invocation) => {
  const name = invocation.args[0] as string;
  return report(invocation, await (await crewAt(invocation.folder)).retry({ name }), () =>
    print(`${name} is going on.`),
  );
};

export const dev: Handler<{ stop?: boolean }> = async (invocation) => {
  const started = await (await crewAt(invocation.folder)).devServer({
    name: invocation.args[0] as string,
    isOn: !invocation.options.stop,
  });
  return report(invocation, started, ({ url }) => print(url ?? "It has stopped."));
};

export const receipts: Handler<object> = async (invocation) =>
  report(
    invocation,
    await (await crewAt(invocation.folder)).receipts({ name: invocation.args[0] as string }),
    printReceipts,
  );

export const cleanUp: Handler<{ force?: boolean }> = async (invocation) => {
  const name = invocation.args[0] as string;
  const result = await (await crewAt(invocation.folder)).cleanUp({ name, force: invocation.options.force });
  return report(invocation, result, ({ savedAs }) =>
    print(`${name} is gone.${savedAs ? ` Its work was not merged, and is saved as ${savedAs}` : ""}`),
  );
};
