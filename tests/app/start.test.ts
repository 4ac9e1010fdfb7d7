import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { lacksChromium } from "../support/chromium.ts";
import { drive } from "./drive.ts";
import { eventually, newContext, openApp, SLOWLY, serve } from "./page.ts";
import { builtFile, watchDownloads } from "./sizes.ts";

async function land() {
  const [address, context] = await Promise.all([serve(), newContext()]);
  const downloaded = watchDownloads(context);
  const app = drive(await context.newPage());
  await app.page.goto(address);
  await app.button("Try the sample").waitFor();
  return { ...app, address, context, downloaded };
}

describe.skipIf(lacksChromium())("starting the app", SLOWLY, () => {
  test("the landing page and the first screen keep to their sizes, and a return skips the landing page", async () => {
    const app = await land();
    expect(app.downloaded.names().filter((name) => /render|engine|wasm/.test(name))).toEqual([]);
    expect(app.downloaded.sizeBytes(gzipSync)).toBeLessThan(30_000);

    await app.openFirstScreen();
    expect(app.downloaded.names().join(" ")).toMatch(/engine-worker.*\.wasm|\.wasm.*engine-worker/);
    expect(app.downloaded.names().join(" ")).not.toMatch(/text-viewer|terminal|thread|katex|pdf|responses/);
    expect(app.downloaded.sizeBytes(gzipSync)).toBeLessThan(250_000);

    await app.page.clock.resume();
    await app.page.goto(app.address);
    await app.row("kitty.py").waitFor();
  });

  test("a load that fails says so, and Reload mends it", async () => {
    const app = await land();
    await app.context.route("**/render-*.js", (route) => route.abort());
    await app.click("Try the sample");
    await app.see("Bothy could not load");
    await app.context.unrouteAll();
    await app.click("Reload");
    await app.row("kitty.py").waitFor();
  });

  test("a load that takes 20 seconds says so, and still opens if it gets there", async () => {
    const app = await land();
    const held = new Promise<() => void>((resolve) =>
      app.context.route("**/render-*.js", (route) => resolve(() => route.continue())),
    );
    await app.page.clock.install();
    await app.click("Try the sample");
    const release = await held;
    await app.page.clock.fastForward(20_000);
    await app.see("taking longer");
    await app.button("Reload").waitFor();
    release();
    await app.row("kitty.py").waitFor();
  });

  test("an insecure address is told the remedy", async () => {
    const context = await newContext();
    await context.route("**/*", (route) => {
      const path = builtFile(route.request().url());
      return route.fulfill({
        body: readFileSync(path),
        contentType: { js: "text/javascript", css: "text/css", html: "text/html" }[path.split(".").at(-1) as string],
      });
    });
    const app = drive(await context.newPage());
    await app.page.goto("http://bothy.invalid/");
    await app.see("Open this address with https://");
  });

  test("a crash while rendering resets the layout and keeps unsaved text", async () => {
    const app = await openApp();
    await app.open("kitty.py");
    await app.type("kitty.py", "Home", "# Not saved.\n");
    await app.page.evaluate(() => {
      const real = Element.prototype.scrollIntoView;
      Element.prototype.scrollIntoView = () => {
        Element.prototype.scrollIntoView = real;
        throw new Error("A planted crash");
      };
    });
    await app.click("History");
    await app.see("the layout was reset");
    expect(await app.page.evaluate(() => localStorage.getItem("bothy/view/sample"))).not.toContain("history");
    await app.open("kitty.py");
    expect(await app.textOf("kitty.py")).toMatch(/^# Not saved\./);
  });

  test("cached view state of any shape opens", async () => {
    const app = await openApp();
    const odd = {
      tabs: ["/../x", 7, "gone", "/kitty.py"],
      active: {},
      sizes: { chat: "wide" },
      expanded: [null, "no/such"],
      shown: 1,
      conversation: [],
    };
    for (const cached of ["{", "null", JSON.stringify(odd)]) {
      await app.page.evaluate((json) => {
        for (const key of ["view", "outbox"]) localStorage.setItem(`bothy/${key}/sample`, json);
        location.reload();
      }, cached);
      await app.page.waitForEvent("load");
      await eventually(() => app.row("kitty.py").count()).toBe(1);
      expect(await app.page.getByText("layout was reset").count()).toBe(0);
    }
  });
});
