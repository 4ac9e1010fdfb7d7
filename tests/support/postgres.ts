// A real PostgreSQL on loopback, in a scratch folder, for as long as one file of tests runs.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";
import { findProgram, lacks } from "./programs.ts";

const DEBIAN = "/usr/lib/postgresql";
const versions = existsSync(DEBIAN) ? readdirSync(DEBIAN) : [];
const initdb = findProgram("initdb") ?? versions.map((each) => join(DEBIAN, each, "bin/initdb")).findLast(existsSync);

export const lacksPostgres = () => lacks(initdb, "postgresql");

export async function startPostgres() {
  const folder = mkdtempSync(join(tmpdir(), "bothy-postgres-"));
  // It refuses to run as root.
  const [uid, gid] = process.getuid() === 0 ? [65_534, 65_534] : [];
  if (uid) chownSync(folder, uid, gid);
  const options = { uid, gid, cwd: folder, env: {}, stdio: "ignore" } as const;
  execFileSync(initdb, ["-D", folder, "-U", "bothy", "-A", "trust", "-E", "UTF8", "--no-sync"], options);
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), "close");
  const server = spawn(
    join(dirname(initdb), "postgres"),
    ["-D", folder, "-h", "127.0.0.1", "-p", String(port), "-k", ""],
    options,
  );
  const exited = once(server, "exit");
  const query = async (text: string) => {
    const client = new pg.Client(`postgres://bothy@127.0.0.1:${port}/postgres`);
    await client.connect();
    return client.query(text).finally(() => client.end());
  };
  while (!(await query("SELECT 1").catch((error) => server.exitCode !== null && Promise.reject(error))))
    await sleep(50);
  let count = 0;
  return {
    query,
    /** The URL of a new, empty database. */
    database: async () => {
      const name = `hub${++count}`;
      await query(`CREATE DATABASE ${name}`);
      return `postgres://bothy@127.0.0.1:${port}/${name}`;
    },
    stop: async () => {
      server.kill("SIGQUIT");
      await exited;
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
