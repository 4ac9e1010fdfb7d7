// A database on PostgreSQL, which any number of hubs share. It orders their commits and carries their events.

import pg from "pg";
import PgBoss from "pg-boss";
import type { TakeTurn } from "../../../worker/ledger/group-commit.ts";
import type { Row } from "../../../worker/ports/store.ts";
import { type Backend, PAGE_ROWS, type Queue } from "./backend.ts";
import { PostgresSession } from "./postgres-session.ts";
import { inSpace, plainBytes, postgresFailure, postgresStore, TABLES } from "./postgres-store.ts";

const QUEUE = "runs";
const MAX_CONNECTIONS = 16;
/** Longer than any wait for a room's lock. A server that has vanished would otherwise be waited for without end. */
const QUERY_MS = 120_000;
const SET_UP_LOCK = 0x626f7468;

function turnsOf(pool: pg.Pool, space: string): TakeTurn {
  let known: number | undefined;
  return async (work) => {
    await inSpace(pool, space, async (client, turn) => {
      const own = postgresStore(pool, space, client);
      const isStale = known !== turn - 1;
      let hasWritten = false;
      const write: typeof own.write = (...given) => {
        hasWritten = true;
        return own.write(...given);
      };
      await work({ ...own, write }, isStale);
      known = hasWritten ? turn : turn - 1;
      return hasWritten;
    });
  };
}

async function startQueue(pool: pg.Pool): Promise<{ boss: PgBoss; queue: Queue }> {
  const db = { executeSql: (text: string, values: unknown[]) => pool.query(text, values) };
  const boss = new PgBoss({ db, schema: "bothy_jobs", schedule: false });
  boss.on("error", () => {});
  await boss.start();
  // A key that already waits is not queued again.
  await boss.createQueue(QUEUE, { name: QUEUE, policy: "short", retryLimit: 0 });
  const queue: Queue = {
    offer: async (key) => void (await boss.send(QUEUE, { key }, { singletonKey: key })),
    take: async (batchSize) => {
      const jobs = await boss.fetch<{ key: string }>(QUEUE, { batchSize });
      if (jobs.length > 0)
        await boss.deleteJob(
          QUEUE,
          jobs.map(({ id }) => id),
        );
      return jobs.map(({ data }) => data.key);
    },
  };
  return { boss, queue };
}

async function* everythingIn(pool: pg.Pool): AsyncGenerator<Row[]> {
  const client = await pool.connect();
  try {
    await client.query(
      "BEGIN READ ONLY; DECLARE everything CURSOR FOR SELECT key, value FROM bothy_entries ORDER BY key",
    );
    for (;;) {
      const { rows } = await client.query(`FETCH ${PAGE_ROWS} FROM everything`);
      if (rows.length === 0) return;
      yield rows.map(({ key, value }): Row => [String(key), plainBytes(value)]);
    }
  } finally {
    client.release(true);
  }
}

export async function openPostgres(url: string): Promise<Backend> {
  const config = {
    connectionString: url,
    keepAlive: true,
    keepAliveInitialDelayMillis: 15_000,
    connectionTimeoutMillis: 30_000,
    application_name: "bothy",
  };
  const pool = new pg.Pool({ ...config, max: MAX_CONNECTIONS, query_timeout: QUERY_MS });
  // A connection that breaks fails its next query, which is where that is dealt with.
  pool.on("error", () => {}).on("connect", (client) => client.on("error", () => {}));
  const session = new PostgresSession(config);
  try {
    // Hubs that start together would trip over each other's new tables.
    const client = await pool.connect();
    const setUp = async (): ReturnType<typeof startQueue> => {
      await client.query(`SELECT pg_advisory_lock(${SET_UP_LOCK})`);
      await client.query(TABLES);
      await session.connect();
      return startQueue(pool);
    };
    const { boss, queue } = await setUp().finally(() => client.release(true));
    const { host, pathname } = new URL(url.replace(/\/\/[^/]*@/, "//"));
    return {
      location: `postgres://${host}${pathname}`,
      isShared: true,
      queue,
      store: (space) => postgresStore(pool, space),
      turns: (space) => turnsOf(pool, space),
      post: (message) => session.post(message),
      listen: (onMessage, onGap) => void Object.assign(session, { onMessage, onGap }),
      claim: (name) => session.claim(name),
      isClaimed: (name) => session.isClaimed(name),
      everything: () => everythingIn(pool),
      close: async () => {
        await boss.stop({ graceful: false, close: false });
        await Promise.all([session.close(), pool.end()]);
      },
    };
  } catch (error) {
    await Promise.all([session.close(), pool.end()]);
    throw postgresFailure(error);
  }
}
