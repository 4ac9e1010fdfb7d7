import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { connect } from "../../hosts/node/workspace/sqlite.ts";
import { Database } from "../../hosts/node/workspace/sqlite-store.ts";
import { MemoryStore } from "../../worker/ledger/memory-store.ts";
import { scratchFolder } from "../support/scratch.ts";
import { storeContract } from "./contract.ts";

async function openStore(path: string, space: string) {
  const store = (await Database.open(path)).store(space);
  onTestFinished(() => store.close());
  return store;
}

test.each(Object.keys(storeContract))("the SQLite store %s", async (name) => {
  const path = join(scratchFolder(), "test.db");
  // Neighbours on both sides, which must never show.
  for (const space of ["m", "mine0"]) await (await openStore(path, space)).write([["a/1", new Uint8Array(1)]]);
  await storeContract[name](() => openStore(path, "mine"));
});

test.each(Object.keys(storeContract))("the store in memory %s", (name) => {
  const store = new MemoryStore();
  return storeContract[name](async () => store);
});

test("a database from a newer version is refused untouched", async () => {
  const path = join(scratchFolder(), "test.db");
  connect(path).exec("PRAGMA user_version = 99");
  const before = readFileSync(path);
  await expect(Database.open(path)).rejects.toMatchObject({ code: "newer-format" });
  expect(readFileSync(path)).toEqual(before);
});

test("a file that is no database is reported and left as it is", async () => {
  const path = join(scratchFolder(), "test.db");
  writeFileSync(path, "not a database".repeat(100));
  await expect(Database.open(path)).rejects.toMatchObject({ code: "damaged-database" });
  expect(readFileSync(path, "utf8")).toBe("not a database".repeat(100));
});
