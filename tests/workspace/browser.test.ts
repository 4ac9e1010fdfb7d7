import { afterAll, beforeAll, describe, expect, test } from "vitest";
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
