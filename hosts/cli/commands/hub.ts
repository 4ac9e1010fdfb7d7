// `bothy hub`: the background hub, and backing up, restoring and moving a hub's database.

import { existsSync, renameSync, rmSync } from "node:fs";
import { resolve } from "node:path";
import { BothyError } from "../../../worker/errors.ts";
import type { Me } from "../../../worker/sync/api.ts";
import { findBackgroundHub, lastBackgroundHub, servedInBackground, stopBackgroundHub } from "../../hub/background.ts";
import { isPostgres, openBackend } from "../../hub/database/backend.ts";
import { copyHub } from "../../hub/database/copy.ts";
import { databaseOf } from "../hub-database.ts";
import { EXIT, type Invocation } from "../invocation.ts";
import { counted, notice, oneLine, print, printJson } from "../output.ts";

type Copying = Invocation<{ readonly database?: string }>;

export async function status({ options }: Invocation): Promise<number> {
  const client = await findBackgroundHub();
  const { workspaces = [] } = (await client?.call<Me>("GET /api/me")) ?? {};
  if (options.json)
    printJson({
      running: Boolean(client),
      address: client?.address,
      pid: client && lastBackgroundHub().pid,
      workspaces,
    });
  else print(client ? `The background hub is at ${client.address}` : "The background hub is not running.");
  if (!options.json) for (const { name, path } of workspaces) print(`  ${oneLine(path ?? name)}`);
  return EXIT.done;
}

export async function start({ folder, options }: Invocation): Promise<number> {
  const { client, workspace } = await servedInBackground(folder);
  const { address, token } = client;
  if (options.json) printJson({ address, token, workspace: workspace.id });
  else print(`Bothy is at ${address}#workspace=${workspace.id}&token=${token}`);
  return EXIT.done;
}

export async function stop(): Promise<number> {
  notice((await stopBackgroundHub()) ? "The background hub has stopped." : "The background hub was not running.");
  return EXIT.done;
}

async function copy(from: string, to: string, purpose: "backup" | "restore" | "move"): Promise<string> {
  if (!isPostgres(from) && !existsSync(from)) throw new BothyError("usage", `There is no hub's database at ${from}.`);
  // A hub that went on running after a move would take commits that the new one never has.
  const source = await openBackend(from, purpose !== "move");
  try {
    const target = await openBackend(to, purpose === "backup");
    return counted(await copyHub(source, target, purpose === "restore").finally(() => target.close()), "room");
  } finally {
    await source.close();
  }
}

export async function backup({ folder, args: [file = ""], options }: Copying): Promise<number> {
  const path = resolve(folder, file);
  if (existsSync(path)) throw new BothyError("path-taken", `${file} already exists.`);
  const draft = `${path}.${process.pid}.part`;
  try {
    const rooms = await copy(databaseOf(folder, options.database), draft, "backup");
    renameSync(draft, path);
    print(`Wrote ${rooms} to ${file}.`);
  } finally {
    for (const ending of ["", "-wal", "-shm"]) rmSync(draft + ending, { force: true });
  }
  return EXIT.done;
}

export async function restore({ folder, args: [file = ""], options }: Copying): Promise<number> {
  print(`Restored ${await copy(resolve(folder, file), databaseOf(folder, options.database), "restore")}.`);
  return EXIT.done;
}

export async function move({ folder, args: [url], options }: Copying): Promise<number> {
  const rooms = await copy(databaseOf(folder, options.database), databaseOf(folder, url), "move");
  print(`Moved ${rooms}. Start each hub with --database and that URL. The old database is left as it was.`);
  return EXIT.done;
}
