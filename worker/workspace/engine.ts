// The parts of an open workspace, for the modules that do its work.

import { Core } from "../core/core.ts";
import type { Standing } from "../core/gates.ts";
import { Blobs } from "../ledger/blobs.ts";
import type { Author } from "../ledger/change-set.ts";
import { Ledger } from "../ledger/ledger.ts";
import { Locks } from "../ledger/locks.ts";
import { Logs } from "../ledger/logs.ts";
import { migrate } from "../ledger/migrate.ts";
import { Records } from "../ledger/records.ts";
import type { ChangeNotice, WorkspaceHost } from "../ports/host.ts";
import { Alarm } from "./alarm.ts";
import { type Files, folderFiles, storedFiles } from "./files.ts";
import { Recipes } from "./recipes.ts";
import { RecentDocuments } from "./versions.ts";

export type Role = "owner" | "editor" | "viewer";

export interface WorkspaceOptions {
  /** Acts in place of the person at this device. */
  readonly actor?: Author;
  /** Undefined for someone who is no member. By default every person is an owner, and every agent an editor. */
  readonly roleOf?: (author: Author) => Role | undefined;
}

/** Paths in here start at the ledger's root, which is above the opened folder when `scope` is not empty. */
export interface Engine {
  readonly host: WorkspaceHost;
  readonly scope: string;
  readonly person: Author;
  readonly core: Core;
  readonly records: Records;
  readonly ledger: Ledger;
  readonly locks: Locks;
  readonly lockAlarm: Alarm;
  readonly blobs: Blobs;
  readonly logs: Logs;
  readonly files: Files;
  readonly listeners: Set<(notice: ChangeNotice) => void>;
  readonly documents: RecentDocuments;
  readonly recipes: Recipes;
  /** Set for one member of a room. */
  readonly privacy?: Privacy;
  roleOf(author: Author): Role | undefined;
}

/** What a room's members keep from each other. A room also takes no secret files. */
export interface Privacy {
  /** Where this member's logs are. */
  readonly space: string;
  /** Stands on the receipts of this member's agent, in place of a task that others may not read. */
  readonly reason?: string;
  maySeeProposalBy(author: Author): Promise<boolean>;
}

export const OUTSIDE: Author = { kind: "outside", name: "outside" };

export async function startEngine(host: WorkspaceHost, options: WorkspaceOptions): Promise<Engine> {
  const core = await Core.start(host.core, host.createSha256);
  const records = new Records(host.store, core);
  await migrate(records);
  const blobs = new Blobs(host.store);
  return {
    host,
    scope: host.scope ?? "",
    person: options.actor ?? { kind: "person", name: host.person },
    core,
    records,
    ledger: new Ledger(records, host.core, host.clock),
    locks: new Locks(records, host.clock),
    lockAlarm: new Alarm(),
    blobs,
    logs: new Logs(records, host.lock),
    files: host.folder ? folderFiles(host.folder, records) : storedFiles(records, blobs),
    listeners: new Set(),
    documents: new RecentDocuments(),
    recipes: new Recipes(),
    roleOf: options.roleOf ?? (({ kind }) => (kind === "person" ? "owner" : "editor")),
  };
}

export function mayWrite(engine: Engine, author: Author): boolean {
  const role = engine.roleOf(author);
  return role === "owner" || role === "editor";
}

/** For an author who acts with nobody's approval. */
export function standingOf(engine: Engine, author: Author): Standing {
  return { mayWrite: mayWrite(engine, author), unattended: author.kind === "agent" };
}

export function announce(engine: Engine, notice: ChangeNotice): void {
  engine.host.channel?.post(notice);
  // A listener that throws must not make a landed change look failed.
  for (const listener of engine.listeners) queueMicrotask(() => listener(notice));
}
