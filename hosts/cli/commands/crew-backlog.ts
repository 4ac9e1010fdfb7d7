// The commands for a crew's issues, tasks and protocols.

import { crewAt } from "../crew.ts";
import type { Handler } from "../invocation.ts";
import { openInBrowser } from "../open-in-browser.ts";
import { notice, oneLine, paint, print, printable } from "../output.ts";
import { report } from "./crew.ts";

export const list: Handler<object> = async (invocation) => {
  const issues = await (await crewAt(invocation.folder)).backlog({ words: invocation.args.join(" ") || undefined });
  return report(invocation, issues, () => {
    for (const { id, title, labels } of issues)
      print(`${oneLine(id).padStart(6)}  ${oneLine(title)}  ${paint("dim", oneLine(labels.join(", ")))}`.trimEnd());
    if (issues.length === 0) notice("Nothing is open.");
  });
};

export const show: Handler<{ open?: boolean }> = async (invocation) => {
  const issue = await (await crewAt(invocation.folder)).issue({ id: invocation.args[0] as string });
  return report(invocation, issue, ({ id, title, body, url, isOpen, comments = [] }) => {
    if (invocation.options.open && url && /^https?:/.test(url)) openInBrowser(url);
    print(paint("bold", oneLine(`${id}: ${title}${isOpen ? "" : " (closed)"}`)));
    for (const text of [url, body, ...comments.map((each) => `${each.author}: ${each.body}`)])
      if (text) print(`\n${printable(text)}`);
  });
};

export const comment: Handler<object> = async (invocation) => {
  const [id = "", ...words] = invocation.args;
  return report(invocation, await (await crewAt(invocation.folder)).comment({ id, body: words.join(" ") }), () =>
    notice("The comment has been added."),
  );
};

export const addTask: Handler<object> = async (invocation) => {
  const [title = "", ...words] = invocation.args;
  const task = await (await crewAt(invocation.folder)).addTask({ title, body: words.join(" ") || undefined });
  return report(invocation, task, ({ id }) => print(`It is task ${id}. Start on it with: bothy crew spawn ${id}`));
};

export const protocols: Handler<object> = async (invocation) =>
  report(invocation, await (await crewAt(invocation.folder)).protocols(), (all) => {
    for (const { name, about, phases } of all)
      print(`${paint("bold", name.padEnd(8))} ${oneLine(about)}\n${" ".repeat(9)}${phases.join(", ")}`);
  });
