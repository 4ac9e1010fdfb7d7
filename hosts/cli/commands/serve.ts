// `bothy serve`: runs a hub until it is told to stop.

import { readFileSync } from "node:fs";
import { isIPv6 } from "node:net";
import { networkInterfaces } from "node:os";
import { resolve } from "node:path";
import { renderUnicodeCompact } from "uqr";
import { endpointOf } from "../../../worker/agent/models/providers.ts";
import { BothyError } from "../../../worker/errors.ts";
import { backgroundDatabase, hubFile, lastBackgroundHub, noteBackgroundHub } from "../../hub/background.ts";
import { type Backend, openBackend } from "../../hub/database/backend.ts";
import type { Hub } from "../../hub/hub.ts";
import { shortHash } from "../../hub/seats.ts";
import { type StartOptions, startHub } from "../../hub/start.ts";
import { LOOPBACK, USUAL_PORT } from "../../node/app-server.ts";
import { choiceOf, type ModelFlags } from "../agent-flags.ts";
import { databaseOf } from "../hub-database.ts";
import { EXIT, type Invocation } from "../invocation.ts";
import { type NetworkFlags, networkOf } from "../network.ts";
import { notice, print, printFailure } from "../output.ts";
import { heldBackNotice } from "../receipts.ts";
import { portOf } from "./app.ts";

interface Flags extends ModelFlags, NetworkFlags {
  readonly port?: string;
  readonly host?: string;
  readonly name?: string;
  readonly origin?: readonly string[];
  readonly cert?: string;
  readonly key?: string;
  readonly database?: string;
  readonly folder: boolean;
}

const warn = (problem: unknown): void => (typeof problem === "string" ? notice(problem) : printFailure(problem));
const onHeldBack = (paths: readonly string[]): void => notice(heldBackNotice(paths));

/** A second hub beside the first cannot share its SQLite file, so it gets one of its folder's own. */
async function backendFor(folder: string, flag: string | undefined): Promise<Backend> {
  const database = databaseOf(folder, flag);
  return openBackend(database).catch(async (error: BothyError) => {
    if (error.code !== "hub-running" || database !== hubFile("hub.db")) throw error;
    const backend = await openBackend(hubFile(`hub-${shortHash(folder)}.db`));
    notice("Another hub is serving your rooms, so this one has rooms of its own.");
    return backend;
  });
}

function originOf(typed: string): URL {
  if (/^https?:\/\//.test(typed) && URL.canParse(typed)) return new URL(typed.replace(/\/*$/, "/"));
  throw new BothyError("usage", `--origin takes an address such as https://bothy.example.com, not ${typed}.`);
}

function tlsOf(folder: string, { cert, key }: Flags): StartOptions["tls"] {
  if (!cert && !key) return undefined;
  if (!cert || !key) throw new BothyError("usage", "--cert and --key go together.");
  try {
    return { cert: readFileSync(resolve(folder, cert)), key: readFileSync(resolve(folder, key)) };
  } catch (cause) {
    throw new BothyError("usage", `The certificate or its key cannot be read: ${(cause as Error).message}.`, { cause });
  }
}

/** For a hub that listens everywhere, an address that another device can reach. */
function reachable(host: string): string {
  if (host !== "0.0.0.0" && host !== "::") return isIPv6(host) ? `[${host}]` : host;
  const all = Object.values(networkInterfaces()).flat();
  return all.find((each) => each && !each.internal && each.family === "IPv4")?.address ?? LOOPBACK;
}

/** A run in mid-step is left as it is, for the next start or another hub to take up. */
async function untilStopped(hub: Hub): Promise<never> {
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => hub.close());
  process.on("unhandledRejection", (error) => hub.warn(error));
  await hub.closed;
  process.exit(EXIT.done);
}

export async function serve({ folder, options }: Invocation<Flags>): Promise<number> {
  const { host = LOOPBACK } = options;
  const port = portOf(options.port);
  const tls = tlsOf(folder, options);
  const origins = (options.origin ?? []).map(originOf);
  const isNamed = options.model || options.baseUrl || process.env.BOTHY_MODEL;
  const model = isNamed ? choiceOf(options) : undefined;
  if (model) endpointOf(model);
  const scheme = tls ? "https" : "http";
  const started = await startHub(await backendFor(folder, options.database), {
    folders: options.folder ? [folder] : [],
    host,
    ports: port === undefined ? [USUAL_PORT, 0] : [port],
    origins: [...origins, new URL(`${scheme}://${reachable(host)}`)],
    tls,
    name: options.name,
    model,
    network: networkOf(options),
    warn,
    onHeldBack,
  });
  const { hub, token } = started;
  const address = origins[0]?.href ?? `${scheme}://${reachable(host)}:${started.port}/`;
  const link = `${address}#token=${token}`;
  const stopped = untilStopped(hub);
  const workspace = hub.workspaces.folders[0]?.id;
  print(options.json ? JSON.stringify({ address, token, port: started.port, workspace }) : `Bothy is at ${link}`);
  const isForOthers = !/^(localhost|127\.|\[::1\])/.test(new URL(address).host);
  if (address.startsWith("https:")) notice(renderUnicodeCompact(link, { border: 2 }));
  else if (isForOthers)
    notice(
      "Without HTTPS, tokens cross the network in the clear, and browsers elsewhere cannot run the app. See --cert.",
    );
  notice("That address is yours alone: it has your token. Invite others to a room from the app. Ctrl-C stops the hub.");
  return stopped;
}

export async function runInBackground(): Promise<number> {
  // A browser keeps its offline copies under the address, so that should stay the same.
  const former = Number(new URL(lastBackgroundHub().address ?? "http://none").port);
  const ports = former ? [former, 0] : [0];
  const options = { folders: [], host: LOOPBACK, ports, isBackground: true, network: networkOf({}), warn, onHeldBack };
  const { hub, port, token } = await startHub(await openBackend(backgroundDatabase()), options);
  noteBackgroundHub({ address: `http://${LOOPBACK}:${port}/`, token, pid: process.pid });
  return untilStopped(hub);
}
