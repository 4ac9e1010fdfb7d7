// Many hubs on one real PostgreSQL.

import { randomInt } from "node:crypto";
import pg from "pg";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { openBackend } from "../../hosts/hub/database/backend.ts";
import { PostgresSession } from "../../hosts/hub/database/postgres-session.ts";
import { GroupCommit } from "../../worker/ledger/group-commit.ts";
import { storeContract } from "../store/contract.ts";
import { mockModel } from "../support/mock-model.ts";
import { lacksPostgres, startPostgres } from "../support/postgres.ts";
import { ended, eventually, gate, invite, serve, writes } from "./hub.ts";
import { cuttableLine } from "./line.ts";
import { replicaOf } from "./member.ts";

describe.skipIf(lacksPostgres())("on PostgreSQL", () => {
  let postgres: Awaited<ReturnType<typeof startPostgres>>;
  let backend: Awaited<ReturnType<typeof openBackend>>;
  beforeAll(async () => {
    postgres = await startPostgres();
    backend = await openBackend(await postgres.database());
  });
  afterAll(() => backend.close().finally(postgres.stop));

  const twoHubs = async (more: string[] = []) => {
    const flags = ["--database", await postgres.database(), "--no-folder", ...more];
    return { flags, hubs: await Promise.all([serve({ flags }), serve({ flags })]) };
  };

  test.each(Object.keys(storeContract))("the store %s", async (name) => {
    const space = crypto.randomUUID();
    // Neighbours on both sides, which must never show.
    for (const other of [space.slice(0, -1), `${space}0`])
      await backend.store(other).write([["a/1", new Uint8Array(1)]]);
    await storeContract[name](async () => backend.store(space));
  });

  test.each(Object.keys(storeContract))("a room's batching store %s", async (name) => {
    const space = crypto.randomUUID();
    await storeContract[name](
      async () =>
        new GroupCommit({
          store: backend.store(space),
          takeTurn: backend.turns(space),
          isShared: true,
          onFailure: () => {},
        }),
    );
  });

  test("two hubs serve one room: commits, events, replay, presence, commands and removal", async () => {
    const {
      hubs: [one, two],
    } = await twoHubs();
    const owner = await one.room();
    const ann = (await invite(owner, "Ann")).at(two.address);
    const events = await ann.listen("w");
    const members = [await replicaOf(owner), await replicaOf(ann)];
    const files = (at: number) =>
      Array.from({ length: 25 }, (_, index) => ({ [`${at}-${index}`]: "é".repeat(index * 400) }));
    await Promise.all(
      members.map(async (member, at) => {
        for (const each of files(at)) await member.save(each);
      }),
    );
    for (const member of members)
      await eventually(member.contents).toEqual(Object.assign({}, ...files(0), ...files(1)));
    expect(await ann.engine("machine.verify")).toMatchObject({ commits: 50, problems: [] });

    await ann.at(one.address).call("POST ./presence", { window: "w", whereabouts: { path: "0-1" } });
    await ann.at(one.address).call("POST /api/command", { verb: "next-tab" });
    await eventually(() => events.of("command")).toHaveLength(1);
    expect(await owner.at(two.address).call("GET ./presence")).toMatchObject([{ name: "Ann" }]);

    const stream = async (address: string, until: string, headers = {}) => {
      const { body } = await fetch(`${address}api/events`, {
        headers: { authorization: `Bearer ${ann.token}`, ...headers },
      });
      let text = "";
      for await (const piece of body.pipeThrough(new TextDecoderStream())) {
        text += piece;
        if (text.includes(until)) break;
      }
      return text;
    };
    const [, id] = /^id: (.*)$/m.exec(await stream(one.address, "hello"));
    await owner.write("missed", "x");
    expect(await stream(two.address, "missed", { "last-event-id": id })).toContain("hello");

    await owner.call("DELETE ./members/:person", { person: (await ann.call("GET /api/me")).person });
    await eventually(() => members[1].link.status.connection).toBe("refused");
  });

  test("killing a hub in mid-run loses no acknowledged commit, and the other finishes the run", async () => {
    const held = gate({ text: "Never heard." });
    const model = await mockModel([writes("a.txt"), held.turn, writes("b.txt"), { text: "Done." }]);
    const { hubs } = await twoHubs(model.flags);
    const owner = await hubs[0].room();
    await owner.call("POST ./room", { mode: "automatic" });
    const { run } = await owner.call("POST ./channel", { id: "m", text: "@agent write two files" });
    await held.reached;
    const isWorking = async ({ address }) =>
      /working_jobs 1/.test(
        await (await fetch(`${address}api/metrics`, { headers: { authorization: `Bearer ${owner.token}` } })).text(),
      );
    const [victim, survivor] = (await isWorking(hubs[0])) ? hubs : hubs.toReversed();
    expect([await isWorking(victim), await isWorking(survivor)]).toEqual([true, false]);

    const acknowledged: string[] = [];
    const writers = ["p", "q", "r", "s"].map(async (name) => {
      for (let index = 0; ; index++) {
        if (
          !(await owner
            .at(victim.address)
            .write(`${name}${index}`, "x")
            .catch(() => false))
        )
          return;
        if (acknowledged.push(`${name}${index}`) === 30) victim.stop("SIGKILL");
      }
    });
    await Promise.all(writers);
    const other = owner.at(survivor.address);
    expect((await ended(other, run)).at(-1).outcome).toBe("done");
    const paths = (await other.engine("history.log", 1000)).map(({ changes }) => changes[0].path);
    expect(paths).toEqual(expect.arrayContaining([...acknowledged, "a.txt", "b.txt"]));
    expect([new Set(paths).size, acknowledged.length >= 30]).toEqual([paths.length, true]);
    expect(await other.engine("machine.verify")).toMatchObject({ problems: [] });
  });

  test("a hub that loses its database is superseded: its run's late writes are refused", async () => {
    const late = gate(writes("late.txt"));
    const model = await mockModel([late.turn, writes("fresh.txt"), { text: "Done." }]);
    const {
      hubs: [one],
    } = await twoHubs(model.flags);
    const owner = await one.room();
    await owner.call("POST ./room", { mode: "automatic" });
    const member = await replicaOf(owner);
    await owner.engine("runs.send", "r1", { id: "m", text: "Write" });
    await late.reached;
    const name = new URL(one.flags[1]).pathname.slice(1);
    await postgres.query(`SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = '${name}'`);
    await member.save({ during: "the outage" });
    await eventually(member.contents).toEqual({ during: "the outage", "fresh.txt": "fresh.txt" });
    late.open();
    expect((await ended(owner, "r1")).map(({ type }) => type)).toEqual(["task", "reply", "result", "reply", "end"]);
    await member.synced();
    expect((await owner.engine("files.list", "")).map(({ name }) => name)).toEqual(["during", "fresh.txt"]);
  });

  test("a path that is too long to index is refused alone, and the room goes on", async () => {
    const hub = await serve({ flags: ["--database", await postgres.database(), "--no-folder"] });
    const owner = await hub.room();
    const events = await owner.listen();
    // At random, since PostgreSQL compresses a key before it measures it.
    const name = () => String.fromCharCode(...Array.from({ length: 83 }, () => randomInt(0x4e00, 0x9fa0)));
    const pathOf = (names: number) => Array.from({ length: names }, name).join("/");
    await expect(owner.write(pathOf(13), "x")).rejects.toThrow("paths of up to 2,500 bytes");
    await owner.write(pathOf(10), "x");
    expect([await owner.engine("machine.verify"), events.losses]).toMatchObject([{ commits: 1, problems: [] }, []]);
  });

  test("writers who wait for each other do not fail where transactions are serialisable by default", async () => {
    const url = await postgres.database();
    const name = new URL(url).pathname.slice(1);
    await postgres.query(`ALTER DATABASE ${name} SET default_transaction_isolation = 'serializable'`);
    const strict = await openBackend(url);
    const writes = Array.from({ length: 20 }, (_, at) => strict.store("s").write([[`${at}`, new Uint8Array(1)]]));
    expect(await Promise.all(writes).finally(() => strict.close())).toEqual(Array(20).fill(true));
  });

  test("a removal that one hub could not tell the others of still cuts the member off there", async () => {
    const url = new URL(await postgres.database());
    const line = await cuttableLine(Number(url.port));
    const overLine = Object.assign(new URL(url), { port: new URL(line.address).port });
    const [one, two] = await Promise.all(
      [overLine, url].map(({ href }) => serve({ flags: ["--database", href, "--no-folder"] })),
    );
    const owner = await one.room();
    const ann = await invite(owner, "Ann");
    const events = await ann.at(two.address).listen();
    // Its other connections stay, and the one on which it tells cannot be made again.
    line.refuse();
    await postgres.query(`SELECT pg_terminate_backend(pid) FROM pg_stat_activity
      WHERE datname = '${url.pathname.slice(1)}' AND client_port IN (${line.ports()})
      AND query ~ 'pg_notify|LISTEN|pg_locks|^SELECT$'`);
    await eventually(() => owner.call("DELETE ./members/:person", { person: ann.person }).catch(String)).toEqual({});
    line.mend();
    await eventually(() => events.losses).toContain("not-allowed");
  });

  test("a connection that has gone silent is found out, and made again", async () => {
    const url = new URL(await postgres.database());
    const line = await cuttableLine(Number(url.port));
    url.port = new URL(line.address).port;
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "setInterval", "clearInterval"] });
    onTestFinished(() => void vi.useRealTimers());
    const session = Object.assign(new PostgresSession({ connectionString: url.href }), { onGap: vi.fn() });
    await session.connect();
    line.stall();
    await vi.advanceTimersByTimeAsync(26_000);
    vi.useRealTimers();
    await eventually(() => session.onGap.mock.calls).toHaveLength(2);
    expect(await session.claim("anything").finally(() => session.close())).toBeDefined();
  });

  test("messages that PostgreSQL refuses on a live connection are sent again, once and in order", async () => {
    const connectionString = await postgres.database();
    // It stands in for a full queue of notifications. A sequence counts even what is rolled back.
    const admin = new pg.Client(connectionString);
    await admin.connect();
    await admin.query(`CREATE SEQUENCE tries;
      CREATE FUNCTION public.pg_notify(channel text, payload text) RETURNS void LANGUAGE plpgsql AS $$ BEGIN
        PERFORM pg_catalog.pg_notify(channel, payload);
        IF nextval('tries') = 2 THEN RAISE program_limit_exceeded; END IF;
      END $$`);
    await admin.end();
    const heard: unknown[] = [];
    const session = new PostgresSession({ connectionString, options: "-c search_path=public,pg_catalog" });
    session.onMessage = (message) => heard.push(message);
    onTestFinished(() => session.close());
    await session.connect();
    session.post("first");
    await eventually(() => heard).toEqual(["first"]);
    session.post("second");
    await session.isClaimed("anything");
    session.post("third");
    await eventually(() => heard).toContain("third");
    expect(heard).toEqual(["first", "second", "third"]);
  });

  test("one command moves a SQLite hub there, with its members' tokens and cursors", async () => {
    const hub = await serve();
    const owner = await hub.room();
    const ann = await replicaOf(await invite(owner, "Ann"));
    await ann.save({ before: "1" });
    await ann.synced();
    const url = await postgres.database();
    expect((await hub.bothy.run(["hub", "move", url])).stderr).toContain("already running");
    await hub.stop();
    await ann.save({ during: "2" });
    expect((await hub.bothy.run(["hub", "move", url])).stdout).toContain("Moved 1 room");
    await serve({ flags: ["--database", url, "--port", String(hub.port)] });
    await eventually(() => owner.read("during")).toBe("2");
    expect(await owner.engine("machine.verify")).toMatchObject({ commits: 2, problems: [] });
  });
});
