import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { storeContract } from "../store/contract.ts";
import { lacksChromium } from "../support/chromium.ts";
import { serveModule } from "../support/module-page.ts";
import { workspaceContract } from "./contract/index.ts";

describe.skipIf(lacksChromium())("in Chromium", () => {
  let site: Awaited<ReturnType<typeof serveModule>>;
  let page: Awaited<ReturnType<typeof site.open>>;
  beforeAll(async () => {
    site = await serveModule(new URL("./in-browser.ts", import.meta.url));
    page = await site.open();
  });
  afterAll(() => site.close());

  test.each(Object.keys(storeContract))("the IndexedDB store %s", (name) =>
    page.evaluate((name) => loaded.storeContract[name](() => loaded.openIndexedDbStore(name)), name),
  );

  test.each(Object.keys(workspaceContract))("%s", (name) =>
    page.evaluate((name) => loaded.runCase(name, () => loaded.openWorkspace(crypto.randomUUID())), name),
  );

  test("two tabs that write at once lose nothing, and hear of each other's changes", async () => {
    const tabs = [page, await site.open()];
    for (const tab of tabs) {
      await tab.evaluate(async () => {
        globalThis.shared = await loaded.openWorkspace("shared");
        globalThis.heard = 0;
        shared.onChange(() => heard++);
      });
    }
    const writeMany = async (tab: number) => {
      for (let turn = 0; turn < 10; turn++) await loaded.save(shared, { [`${tab}-${turn}`]: "x" });
    };
    await Promise.all(tabs.map((tab, index) => tab.evaluate(writeMany, index)));
    for (const tab of tabs) await tab.waitForFunction(() => heard === 20, undefined, { polling: 20 });
    expect(Object.keys(await page.evaluate(() => loaded.contentsOf(shared)))).toHaveLength(20);
    expect(await page.evaluate(() => shared.verify())).toMatchObject({ ok: true, commits: 20 });
  });

  test.each([false, true])(
    "a change past the quota is refused whole, and gives back its room (replica: %s)",
    async (isReplica) => {
      // The browser remembers how much room it last found, so this storage must never have had more.
      const page = await site.open({ hasOwnStorage: true });
      onTestFinished(() => page.close());
      const session = await page.context().newCDPSession(page);
      await session.send("Storage.overrideQuotaForOrigin", { origin: new URL(page.url()).origin, quotaSize: 24e6 });

      const found = await page.evaluate(async (isReplica) => {
        const name = crypto.randomUUID();
        const workspace = await loaded.openWorkspace(name, { isReplica });
        const store = await loaded.openIndexedDbStore(`bothy/workspace/${name}`);
        await loaded.save(workspace, { a: "old" });
        const keys = await store.keys({ prefix: loaded.PREFIX.blob });
        // It is stored in two writes, of which the first fits. Noise, since the browser compresses what it can.
        const content = new Uint8Array(30e6);
        for (let at = 0; at < content.length; at += 65_536) crypto.getRandomValues(content.subarray(at, at + 65_536));
        const { land } = loaded.actor(await workspace.view());
        const { code, hint } = await land(loaded.write("a", "new"), { op: "write", path: "b", content }).catch(
          (error) => error,
        );
        const addedKeys = (await store.keys({ prefix: loaded.PREFIX.blob })).length - keys.length;
        const contents = await loaded.contentsOf(workspace);
        await loaded.save(workspace, { a: "later" });
        return { code, hint, addedKeys, contents, verified: await workspace.verify() };
      }, isReplica);
      expect(found).toEqual({
        code: "disk-full",
        hint: expect.stringContaining("Free some space"),
        addedKeys: 0,
        contents: { a: "old" },
        verified: expect.objectContaining({ ok: true, commits: 2 }),
      });
    },
    60_000,
  );

  test("a write that fails at a request, and not as it commits, gives that request's reason", async () => {
    const message = await page.evaluate(async () => {
      const store = await loaded.openIndexedDbStore("refused");
      const { put, add } = IDBObjectStore.prototype;
      // Unlike `put`, it fails for a key that is taken.
      IDBObjectStore.prototype.put = add;
      const row = ["key", Uint8Array.of(1)];
      const failure = await store.write([row, row]).catch((error) => error);
      IDBObjectStore.prototype.put = put;
      return failure.message;
    });
    expect(message).toMatch(/already exists/);
  });

  test("a connection that the browser ends is made again, but a store that was cleared is not", async () => {
    const found = await page.evaluate(async () => {
      const { transaction } = IDBDatabase.prototype;
      let connection: IDBDatabase;
      IDBDatabase.prototype.transaction = function (...given) {
        connection = this;
        return transaction.apply(this, given);
      };
      const store = await loaded.openIndexedDbStore("ended");
      await store.write([["a", new Uint8Array(1)]]);
      IDBDatabase.prototype.transaction = transaction;
      // No browser can be asked to do this to one connection.
      connection.close();
      connection.dispatchEvent(new Event("close"));
      const afterLoss = await store.has(["a"]);
      await new Promise((done) => indexedDB.deleteDatabase("ended").addEventListener("success", done));
      const afterClearing = await store.write([["b", new Uint8Array(1)]]).catch(String);
      return [afterLoss, afterClearing, (await indexedDB.databases()).some(({ name }) => name === "ended")];
    });
    expect(found).toEqual([[true], expect.stringContaining("deleted or cleared"), false]);
  });

  test("a database from a newer version is refused", async () => {
    const code = await page.evaluate(async () => {
      const request = indexedDB.open("bothy/workspace/future", 99);
      await new Promise((resolve) => request.addEventListener("success", resolve));
      request.result.close();
      return loaded.openWorkspace("future").catch((error) => error.code);
    });
    expect(code).toBe("newer-format");
  });
});
