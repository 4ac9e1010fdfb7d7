// `bothy app`: prepares the sample's environments, serves the app on loopback, and opens it.

import { once } from "node:events";
import type { Server } from "node:http";
import type { AddressInfo } from "node:net";
import { BothyError } from "../../../worker/errors.ts";
import { LOOPBACK, serveApp, USUAL_PORT } from "../../node/app-server.ts";
import { homeShelf, prepareEnvironments } from "../../node/environments/index.ts";
import { EXIT, type Invocation } from "../invocation.ts";
import { openInBrowser } from "../open-in-browser.ts";
import { notice, print, printFailure } from "../output.ts";
import { withProgress } from "../progress.ts";

interface Flags {
  readonly port?: string;
  readonly open: boolean;
  readonly with?: readonly string[];
}

/** Gives the reason if that failed. The app is of use without them. */
async function prepare(names: readonly string[]): Promise<string | undefined> {
  try {
    await withProgress((onProgress) => prepareEnvironments(["python", ...names], { onProgress }));
    return undefined;
  } catch (error) {
    printFailure(error);
    notice("The app starts all the same. Files, history and the agent's edits work; commands need the environment.");
    return `${(error as Error).message} ${error instanceof BothyError ? error.hint : ""} Then start Bothy again.`;
  }
}

async function listen(port: number | undefined, problem: string | undefined): Promise<Server> {
  try {
    return await serveApp(homeShelf(), port ?? USUAL_PORT, problem);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EADDRINUSE") throw error;
    if (port !== undefined) throw new BothyError("port-taken", `Port ${port} is in use.`);
    notice(`Port ${USUAL_PORT} is in use, so this is another address, with a workspace of its own.`);
    return serveApp(homeShelf(), 0, problem);
  }
}

export function portOf(typed: string | undefined): number | undefined {
  const port = typed === undefined ? undefined : Number(typed);
  if (port !== undefined && !(Number.isInteger(port) && port >= 0 && port < 2 ** 16)) {
    throw new BothyError("usage", `--port takes a number from 0 to 65535, not ${typed}.`);
  }
  return port;
}

export async function app({ options }: Invocation<Flags>): Promise<number> {
  const port = portOf(options.port);
  const server = await listen(port, await prepare(options.with?.flatMap((names) => names.split(",")) ?? []));
  const address = `http://${LOOPBACK}:${(server.address() as AddressInfo).port}/`;
  print(`Bothy is at ${address}`);
  notice("Press Ctrl-C to stop serving. Once the page says that it is ready offline, it no longer needs this.");
  if (options.open) openInBrowser(address);
  await once(server, "close");
  return EXIT.done;
}
