// Asks the person at the terminal whether a command may reach a host.

import { type AskHost, hostAndPort } from "../../worker/sandbox/network/policy.ts";
import { addGrants } from "../node/network-settings.ts";
import { paint } from "./output.ts";
import { standardInput } from "./standard-input.ts";

/** A key that comes sooner was typed for the command, before the question could be read. */
const READING_MS = 400;
/** After Ctrl-C nothing is asked for this long, so that a second one reaches the command. */
const QUIET_MS = 3000;
const CTRL_C = "\x03";
const KEYS = ["y", "a", "n", "\r", "\n", "\x1b", "\x04", CTRL_C];

/** A key counts only alone, since a program can make the terminal send it inside a report. */
async function readAnswer(): Promise<string> {
  const askedMs = performance.now();
  for (let bytes = await standardInput.borrow(); bytes; bytes = await standardInput.borrow()) {
    const key = bytes.toString().toLowerCase();
    if (performance.now() - askedMs >= READING_MS && KEYS.includes(key)) return key;
  }
  return "n";
}

export function askAboutHosts(workspace: string | undefined): AskHost {
  const always = new Set<string>();
  let quietUntilMs = 0;
  return async ({ host, port, isLocal }) => {
    const { stdin, stderr } = process;
    const place = hostAndPort(host, port);
    if (always.has(`${isLocal} ${place}`)) return true;
    if (performance.now() < quietUntilMs) return false;
    const what = `${paint("bold", place, stderr)}${isLocal ? ", which is on this computer or its private network" : ""}`;
    stderr.write(`\r\n${paint("yellow", "bothy:", stderr)} Let the sandbox reach ${what}?\r\n`);
    stderr.write("       y: yes, this time   a: always in this workspace   n: no  ");
    const wasRaw = stdin.isRaw;
    stdin.setRawMode(true);
    const answer = await readAnswer();
    stdin.setRawMode(wasRaw);
    const isAllowed = answer === "y" || answer === "a";
    stderr.write(`${isAllowed ? answer : "n"}\r\n`);
    if (answer === CTRL_C) quietUntilMs = performance.now() + QUIET_MS;
    if (answer === "a") {
      addGrants([{ host: place, isLocal, workspace }]);
      always.add(`${isLocal} ${place}`);
    }
    return isAllowed;
  };
}
