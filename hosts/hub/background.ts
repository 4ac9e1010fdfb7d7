// This user's background hub: started when it is first needed, and found again by a file in BOTHY_HOME.

import { spawn } from "node:child_process";
import { closeSync, mkdirSync, openSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { BothyError } from "../../worker/errors.ts";
import type { HubWorkspace } from "../../worker/sync/api.ts";
import { type HubAddress, HubClient } from "../../worker/sync/client.ts";
import { bothyHome } from "../node/home.ts";
import { readHomeFile, writeHomeFile } from "../node/home-file.ts";
import { FileLock } from "../node/workspace/file-lock.ts";

// This file and its bundle both lie two folders below the package's root.
export const COMMAND = fileURLToPath(new URL("../../dist/node/bothy.js", import.meta.url));
const FILE = "hub.json";
const START_MS = 60_000;
const POLL_MS = 25;

export const hubFile = (name: string): string => join(bothyHome(), "hub", name);
export const backgroundDatabase = (): string => hubFile("background.db");

export const noteBackgroundHub = (found: HubAddress & { readonly pid: number }): void => writeHomeFile(FILE, found);
export const lastBackgroundHub = (): Partial<HubAddress & { pid: number }> => readHomeFile(FILE, (stored) => stored);

/** Its lock dies with it, so the token is never sent to whatever has its port since. */
async function isRunning(): Promise<boolean> {
  mkdirSync(hubFile(""), { recursive: true, mode: 0o700 });
  const lock = new FileLock(`${backgroundDatabase()}.lock`);
  const isFree = lock.seize();
  await lock.close();
  return !isFree;
}

/** Undefined when it is not running. */
export async function findBackgroundHub(): Promise<HubClient | undefined> {
  const { address, token } = lastBackgroundHub();
  if (!address || !(await isRunning())) return undefined;
  const client = new HubClient({ address, token });
  return client.call("GET /api/me").then(
    () => client,
    () => undefined,
  );
}

/** It starts with this process's environment, and keeps that. `command` is the path of bothy.js. */
async function backgroundHub(command = COMMAND): Promise<HubClient> {
  const found = await findBackgroundHub();
  if (found) return found;
  mkdirSync(hubFile(""), { recursive: true, mode: 0o700 });
  const starting = new FileLock(hubFile("starting.lock"));
  const start = async (): Promise<HubClient> => {
    let hasExited = false;
    let isStarted = false;
    for (const endMs = Date.now() + START_MS; !hasExited && Date.now() < endMs; await sleep(POLL_MS)) {
      const client = await findBackgroundHub();
      if (client) return client;
      if (isStarted || (await isRunning())) continue;
      isStarted = true;
      writeHomeFile(FILE, { ...lastBackgroundHub(), token: undefined, pid: undefined });
      const log = openSync(hubFile("background.log"), "w", 0o600);
      const child = spawn(process.execPath, [command, "hub", "run"], {
        detached: true,
        cwd: bothyHome(),
        env: { ...process.env, BOTHY_HOME: bothyHome() },
        stdio: ["ignore", log, log],
      });
      closeSync(log);
      child.unref();
      child.once("exit", () => {
        hasExited = true;
      });
    }
    const said = isStarted ? readFileSync(hubFile("background.log"), "utf8").trim() : "";
    throw new BothyError("no-hub", `The background hub did not start. ${said}`.trim());
  };
  return starting.hold(start).finally(() => starting.close());
}

/** Has the background hub serve this folder too. */
export async function servedInBackground(folder: string): Promise<{ client: HubClient; workspace: HubWorkspace }> {
  const client = await backgroundHub();
  return { client, workspace: await client.call<HubWorkspace>("POST /api/folders", { path: folder }) };
}

/** False if it was not running. */
export async function stopBackgroundHub(): Promise<boolean> {
  const client = await findBackgroundHub();
  await client?.call("POST /api/stop");
  while (client && (await isRunning())) await sleep(POLL_MS);
  return client !== undefined;
}
