import { expect, test, vi } from "vitest";
import { GroupCommit } from "../../worker/ledger/group-commit.ts";
import { KEY } from "../../worker/ledger/keys.ts";
import { MemoryStore } from "../../worker/ledger/memory-store.ts";
import type { Row, Store } from "../../worker/ports/store.ts";
import { seeded } from "../support/random.ts";
import { storeContract } from "./contract.ts";

const batching = (store: Store, onFailure = () => {}) =>
  new GroupCommit({ store, takeTurn: (work) => work(store, false), onFailure });

test.each(Object.keys(storeContract).filter((name) => !name.includes("closing")))("the batching store %s", (name) => {
  const store = batching(new MemoryStore());
  return storeContract[name](async () => store);
});

test("it answers as a plain store does, in a batch and out of one", async () => {
  const random = seeded(1);
  const [plain, disk] = [new MemoryStore(), new MemoryStore()];
  const store = batching(disk);
  const prefixes = ["a/", "a/b/", "c/", "commit/"];
  let head = 0;
  const key = () =>
    random.chance(0.2)
      ? KEY.commit(head + random.below(2))
      : random.pick(prefixes.slice(0, 3)) + random.pick([random.below(90), random.below(4), "é"]);
  const step = async () => {
    const range = { prefix: random.pick(prefixes), limit: random.pick([undefined, 1, 3]), reverse: random.chance(0.3) };
    const keys = [key(), key()];
    const value = () => new Uint8Array(random.chance(0.01) ? 300_000 : 2).fill(random.below(256));
    const rows = keys
      .filter((each) => !each.startsWith("commit"))
      .map((each): Row => [each, random.chance(0.5) ? value() : undefined]);
    const name = random.pick(["get", "has", "scan", "keys", "write"] as const);
    if (name === "write" && random.chance(0.3)) rows.push([KEY.commit(++head), value()]);
    const given = { get: keys, has: keys, scan: range, keys: range, write: rows }[name] as never;
    const shown = (found: unknown) =>
      JSON.stringify(found, (_, each) => (each instanceof Uint8Array ? [each.length, each[0]] : each));
    expect(shown(await store[name](given))).toBe(shown(await plain[name](given)));
    if (random.chance(0.01)) store.forget();
  };
  for (let round = 0; round < 400; round++) {
    await step();
    await store.hold(async () => {
      for (let count = random.below(20); count > 0; count--) await step();
    });
    for (const prefix of prefixes) expect(await disk.keys({ prefix })).toEqual(await plain.keys({ prefix }));
  }
});

test("work that queues shares one durable write, and none is acknowledged if that fails", async () => {
  const disk = new MemoryStore();
  const writes: unknown[] = [];
  let isFull = false;
  const write = disk.write.bind(disk);
  disk.write = (rows, options) =>
    isFull ? Promise.reject(new Error("full")) : write(rows, writes.push(options) && options);
  const store = batching(disk);
  const put = (key: string) => store.hold(() => store.write([[key, Uint8Array.of(1)]]));
  const clock = vi.spyOn(performance, "now").mockReturnValue(0);
  await Promise.all([put("a"), put("b")]);
  clock.mockRestore();
  expect(writes).toEqual([{ relaxed: false }]);
  isFull = true;
  expect((await Promise.allSettled([put("c"), put("d")])).map(({ status }) => status)).toEqual([
    "rejected",
    "rejected",
  ]);
  await expect(store.get(["c"])).rejects.toThrow("full");
  store.recover();
  expect(await store.has(["a", "c"])).toEqual([true, false]);
});
