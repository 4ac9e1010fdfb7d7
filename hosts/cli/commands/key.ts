// `bothy key`: stores, lists and removes models' keys. No command prints one.

import { createInterface } from "node:readline/promises";
import { text } from "node:stream/consumers";
import { checkKey, slotOf } from "../../../worker/agent/models/keyed-fetch.ts";
import { endpointOf, PROVIDERS } from "../../../worker/agent/models/providers.ts";
import { BothyError } from "../../../worker/errors.ts";
import { removeKey, storedSlots, storeKey } from "../../node/keychain.ts";
import { EXIT, type Invocation } from "../invocation.ts";
import { notice, print, printJson } from "../output.ts";

function slotFor(service: string): string {
  if (PROVIDERS.has(service)) return slotOf(endpointOf({ model: `${service}/any` }));
  if (/^https?:/.test(service)) return slotOf(endpointOf({ model: "any", baseUrl: service }));
  // What was typed is not repeated, since it may be the key.
  throw new BothyError("usage", `Name a provider (${[...PROVIDERS.keys()].join(", ")}) or a service's address.`);
}

/** Never an argument, which the shell's history and other users would see. */
export async function askForKey(label = "Key"): Promise<string> {
  if (!process.stdin.isTTY) return text(process.stdin);
  // With no output, what is typed is not shown.
  const terminal = createInterface({ input: process.stdin, terminal: true });
  process.stderr.write(`${label}: `);
  const closed = new Promise<string>((done) => terminal.once("close", () => done("")));
  const key = await Promise.race([terminal.question("").catch(() => ""), closed]);
  terminal.close();
  notice("");
  return key;
}

export async function set({ args: [service = ""] }: Invocation): Promise<number> {
  await storeKey(slotFor(service), checkKey(await askForKey()));
  print(`The key for ${service} is in the keychain.`);
  return EXIT.done;
}

export async function remove({ args: [service = ""] }: Invocation): Promise<number> {
  if (!(await removeKey(slotFor(service)))) throw new BothyError("model-key", `No key is stored for ${service}.`);
  print(`Removed the key for ${service}.`);
  return EXIT.done;
}

export async function list({ options }: Invocation): Promise<number> {
  const slots = storedSlots();
  const providers = [...PROVIDERS].map(([service, { keyVariable }]) => {
    if (keyVariable && process.env[keyVariable]) return { service, source: keyVariable };
    return { service, source: slots.includes(slotFor(service)) ? "keychain" : "none" };
  });
  const custom = slots.flatMap((slot) => slot.match(/^custom\/(.+)/)?.[1] ?? []);
  const rows = [...providers, ...custom.map((service) => ({ service, source: "keychain" }))];
  const width = Math.max(...rows.map(({ service }) => service.length));
  if (options.json) printJson(rows);
  else for (const { service, source } of rows) print(`${service.padEnd(width)}  ${source}`);
  return EXIT.done;
}
