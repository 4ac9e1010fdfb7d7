import { expect, test } from "vitest";
import { compileCore, loadCore } from "../../hosts/node/core.ts";
import { KEY } from "../../worker/ledger/keys.ts";
import { Ledger } from "../../worker/ledger/ledger.ts";
import { Locks } from "../../worker/ledger/locks.ts";
import { MemoryStore } from "../../worker/ledger/memory-store.ts";
import { migrate } from "../../worker/ledger/migrate.ts";
import { Records, rowOf } from "../../worker/ledger/records.ts";

const [module, core] = [await compileCore(), await loadCore()];
const ANA = { kind: "person", name: "Ana" } as const;
const BEN = { kind: "person", name: "Ben" } as const;

function setUp() {
  const clock = { time: 0, nowMs: () => clock.time };
  const records = new Records(new MemoryStore(), core);
  return { clock, records, locks: new Locks(records, clock), open: () => new Ledger(records, module, clock) };
}

const setting = (element: string, base: number, after?: unknown, more = {}) => ({
  changeSet: { author: ANA, reason: "", operations: [{ element, base, after }], ...more },
  standing: { mayWrite: true },
});

test("the gates refuse in their order, and a refusal leaves no trace", async () => {
  const { records, locks, open } = setUp();
  const ledger = open();
  await ledger.submit(setting("a", 0, 1, { id: "first" }));
  const grant = await locks.acquire(BEN, ["a"], 1000);
  const operations = [
    { element: "b", base: 0, after: 1 },
    { element: "a", base: 0, after: 2, protected: true as const },
  ];
  const changeSet = { author: ANA, reason: "", operations };
  const worst = { mayWrite: false, unattended: true, inReview: true };
  const reasonOf = async (standing, id?: string) =>
    (await ledger.submit({ changeSet: { ...changeSet, id }, standing })).reason;
  const reasons = [await reasonOf(worst, "first"), await reasonOf(worst), await reasonOf({ ...worst, mayWrite: true })];
  await locks.release(grant.lease.id);
  const before = await records.store.scan({ prefix: "" });
  reasons.push(await reasonOf({ ...worst, mayWrite: true }), await reasonOf({ mayWrite: true, inReview: true }));
  expect(reasons).toEqual(["id-reused", "role", "lock", "protection", "review"]);
  expect(await ledger.submit({ changeSet, standing: { mayWrite: true } })).toEqual({
    ok: false,
    reason: "conflict",
    current: [{ element: "a", version: 1 }],
  });
  expect(await records.store.scan({ prefix: "" })).toEqual(before);
  expect(await ledger.submit(setting("b", 0, 1))).toEqual({ ok: true, commit: 2 });
});

test("a version is never reused", async () => {
  const answers = await setUp()
    .open()
    .submitAll([setting("a", 0, 1), setting("a", 1), setting("a", 0, 9), setting("a", 2, 1), setting("a", 1, 9)]);
  expect(answers.map(({ ok }) => ok)).toEqual([true, true, false, true, false]);
});

test("a retry gets its first answer after someone else has edited, in one batch too", async () => {
  const { open } = setUp();
  const first = setting("a", 0, 1, { id: "x" });
  const answers = await open().submitAll([first, setting("a", 1, 2), first]);
  expect([...answers, await open().submit(first)].map(({ commit }) => commit)).toEqual([1, 2, 1, 1]);
});

test.each([
  [
    [
      { element: "a", base: 0 },
      { element: "a", base: 0 },
    ],
  ],
  [[{ element: "a", base: -1 }]],
  [[{ element: "a", base: 0.5 }]],
  [[{ element: 1, base: 0 }]],
  [[null]],
])("the operations %j are malformed", async (operations) => {
  expect(
    await setUp()
      .open()
      .submit(setting("", 0, 0, { operations })),
  ).toMatchObject({ reason: "malformed" });
});

test("writers that share only a store, and no lock, lose no update", async () => {
  const { open } = setUp();
  const countUp = async (ledger: Ledger) => {
    for (let done = 0; done < 20; ) {
      const [{ version, value = 0 }] = await ledger.elements<number>(["count"]);
      if ((await ledger.submit(setting("count", version, value + 1))).ok) done++;
    }
  };
  await Promise.all([open(), open(), open()].map(countUp));
  expect(await open().elements(["count"])).toEqual([{ version: 60, value: 60 }]);
});

test("a lease is renewed by its holder's writes, and only by those to its elements", async () => {
  const { clock, locks, open } = setUp();
  const ledger = open();
  await locks.acquire(ANA, ["a", "b"], 100);
  clock.time = 90;
  await ledger.submit(setting("a", 0, 1));
  clock.time = 180;
  await ledger.submit(setting("elsewhere", 0, 1));
  expect(await ledger.submit(setting("b", 0, 1, { author: BEN }))).toMatchObject({ reason: "lock" });
  clock.time = 190;
  expect(await ledger.submit(setting("b", 0, 1, { author: BEN }))).toMatchObject({ ok: true });
});

test("a migration runs once, whole, and keeps a backup; an older version then refuses the store", async () => {
  const { records } = setUp();
  await migrate(records, []);
  await records.store.write([rowOf("price", 5)]);
  const toCents = async (old: Records) => [rowOf("price", (await old.get<number>("price")) * 100)];
  await expect(migrate(records, [() => Promise.reject(new Error("cut short"))])).rejects.toThrow("cut short");
  await Promise.all([migrate(records, [toCents]), migrate(records, [toCents])]);
  await migrate(records, [toCents]);
  const migrated = await records.scan({ prefix: "" });
  expect(migrated).toEqual([
    ["backup/1/price", 5],
    [KEY.format, 2],
    ["price", 500],
  ]);
  await expect(migrate(records, [])).rejects.toMatchObject({ code: "newer-format" });
  expect(await records.scan({ prefix: "" })).toEqual(migrated);
});
