// A run's rights on a terminal: the table of them, and the question when it wants another.

import { SETTINGS_PATH } from "../../worker/agent/policy/project-settings.ts";
import type { AskPerson } from "../../worker/agent/policy/rights.ts";
import type { PolicyView } from "../../worker/agent/policy/table.ts";
import type { Keyboard } from "./keyboard.ts";
import { notice, oneLine, paint, print, printable } from "./output.ts";

const VERDICTS = {
  allowed: ["green", "allowed"],
  review: ["yellow", "after your review"],
  ask: ["yellow", "asks you"],
  refused: ["red", "refused"],
} as const;

export function printPolicy({ mode, rules, grants, project }: PolicyView): void {
  const width = Math.max(...rules.map(({ action }) => action.length));
  print(paint("bold", `In ${mode} mode`));
  for (const { action, verdict, except = [] } of rules) {
    const [colour, words] = VERDICTS[verdict];
    const granted = except.length > 0 ? `, except for ${oneLine(except.join(", "))}` : "";
    print(`  ${action.padEnd(width)}  ${paint(colour, words)}${granted}`);
  }
  for (const { kind, name } of grants) print(`Granted to this conversation: ${kind} ${oneLine(name)}`);
  if (project?.asks.length)
    print(`${SETTINGS_PATH} is ${project.isTrusted ? "" : "not "}trusted: see \`bothy trust\`.`);
}

/** Anything but an answer means no, and goes to the agent as a message. */
export function askOn(keyboard: Keyboard): AskPerson {
  return async ({ question, detail, scopes }, signal) => {
    notice(paint("bold", `\n${oneLine(question)}`, process.stderr));
    if (detail) notice(printable(detail).replace(/^/gm, "  "));
    const hasOnce = scopes.includes("call");
    const prompt = hasOnce ? "[y]es, once; [a]lways in this conversation; or [n]o: " : "[y]es or [n]o: ";
    const typed = (await keyboard.ask(prompt, signal)) ?? "";
    if (/^y(es)?$/i.test(typed)) return hasOnce ? "call" : "conversation";
    if (/^a(lways)?$/i.test(typed)) return "conversation";
    if (hasOnce && !/^(no?)?$/i.test(typed)) keyboard.inbox.push(typed);
    return undefined;
  };
}
