import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { getMimeType } from "hono/utils/mime";
import type { Page } from "playwright-core";
import { describe, expect, onTestFinished, test } from "vitest";
import { call, edit } from "../agent/agent.ts";
import { bothyIn } from "../support/bothy.ts";
import { lacksChromium } from "../support/chromium.ts";
import { preparedEnvironments } from "../support/environments.ts";
import { listen } from "../support/listen.ts";
import { mockModel } from "../support/mock-model.ts";
import { drive } from "./drive.ts";
import { eventually, newContext, openApp, PHONE, SLOWLY, serve } from "./page.ts";
import { BROKEN, MENDED } from "./samples.ts";

const { variables: env, isLacking } = await preparedEnvironments("python");

async function visit(address: string) {
  const context = await newContext({ serviceWorkers: "allow" });
  const app = drive(await context.newPage());
  const violations: string[] = [];
  app.page.on(
    "console",
    (message) => message.text().includes("Content Security Policy") && violations.push(message.text()),
  );
  onTestFinished(() => expect(violations).toEqual([]));
  await app.page.goto(address);
  await app.click("Try the sample");
  await app.see("Ready offline");
  return { ...app, context };
}

describe.skipIf(lacksChromium() || isLacking)("the app with no network", SLOWLY, () => {
  test("after one visit to `bothy app`, the sample's test is mended beside a person's edit, and undone", async () => {
    const server = bothyIn().start(["app", "--port", "0", "--no-open"], { env });
    onTestFinished(() => void server.kill());
    const app = await visit(String(await once(server.stdout, "data")).match(/http\S+/)?.[0] ?? "");
    server.kill();
    await once(server, "exit");
    await app.page.reload();

    const model = await mockModel([
      call("run_command", { command: "python3 -m unittest" }),
      call("read_file", { path: "kitty.py" }),
      async () => {
        await app.open("kitty.py");
        await app.type("kitty.py", "End", "# Mine.");
        await app.save();
        return edit("kitty.py", BROKEN, MENDED);
      },
      { text: "`split` dropped the spare pennies." },
    ]);
    await app.addModel(model.baseUrl);
    await app.send("Mend the failing test");
    await app.button("Accept all").waitFor();
    expect(model.requests.at(-1)?.results[0]).toMatch(/FAIL: test_no_penny_is_lost/);
    expect(await app.textOf("kitty.py")).not.toContain("divmod");
    await app.click("Accept all");
    await eventually(() => app.textOf("kitty.py")).toMatch(/divmod[\s\S]*# Mine\./);

    await app.context.setOffline(true);
    await app.page.reload();
    await app.see("dropped the spare pennies");
    await app.command("Model: Built-in assistant");
    await app.button("Model: Built-in assistant").waitFor();
    await app.send("Run the tests");
    await app.see("3 passed");
    await app.click("Show or hide the terminal");
    await app.shell("python3 kitty.py > owed.txt", /txt[\s\S]*#\s*$/);
    await app.row("owed.txt").waitFor();
    await app.send("Fill column Total in budget.xlsx");
    await app.click("Accept all");
    await app.command("budget.xlsx");
    await app.see("£42.60");
    await app.open("kitty.py");

    await app.click("Who changed this, and why");
    await app.page
      .locator(".commit", { hasText: "Mend the failing test" })
      .getByRole("button", { name: "Undo", exact: true })
      .click();
    await app.open("kitty.py");
    await eventually(() => app.textOf("kitty.py")).toMatch(/total \/\/ people[\s\S]*# Mine\./);
  });

  test("`bothy site` works under a path with no special headers, and an update waits for the run and for consent", async () => {
    const bothy = bothyIn({ "taken/mine.txt": "" });
    expect(await bothy.run(["site", "taken"], { env })).toMatchObject({ status: 2 });
    expect(await bothy.run(["site", "out/deep"], { env })).toMatchObject({ status: 0 });
    const { url } = await listen(({ url: asked = "" }, response) => {
      const path = join(bothy.folder, asked.replace(/\/$/, "/index.html"));
      if (existsSync(path))
        response.writeHead(200, { "content-type": getMimeType(path) ?? "" }).end(readFileSync(path));
      else response.writeHead(404).end();
    });
    const app = await visit(`${url}/out/deep/`);
    const inline = `new Promise((resolve) => {
      onsecuritypolicyviolation = resolve;
      const script = document.createElement("script");
      script.text = "1";
      document.body.append(script);
    }).then(Boolean)`;
    const probe = await app.context.newPage();
    await probe.goto(`${url}/out/deep/`);
    expect(await probe.evaluate(inline)).toBe(true);
    await probe.close();

    await app.send("run echo start$((1 + 1)); sleep 600");
    await app.see("start2");
    appendFileSync(join(bothy.folder, "out/deep/sw.js"), "\n// A newer version.");
    await app.page.evaluate(
      "window.isOld = true; navigator.serviceWorker.ready.then((registration) => void registration.update())",
    );
    await app.see("It waits until the agent or command has finished");
    expect(await app.button("Update and reload").isDisabled()).toBe(true);
    await app.click("Stop");
    await eventually(() => app.button("Update and reload").isEnabled()).toBe(true);
    expect(await app.page.evaluate("window.isOld")).toBe(true);
    await Promise.all([app.page.waitForEvent("load"), app.click("Update and reload")]);
    await app.button("Continue").waitFor();
  });

  test("a network that drops before the app has all its code throws nothing, and editing goes on", async () => {
    const app = await openApp();
    await app.context.route("**/assets/environments-*", (route) => route.abort());
    const failed = app.context.waitForEvent("requestfailed", (request) => request.url().includes("/environments-"));
    await Promise.all([failed, app.page.reload()]);
    await app.open("kitty.py");
    await app.type("kitty.py", "Home", "# Mine\n");
    await app.save();
    expect(await app.textOf("kitty.py")).toMatch(/^# Mine/);
  });

  test("a full disk refuses a save and loses nothing, and an only copy that is not persistent is said to be", async () => {
    const [address, context] = await Promise.all([serve(), newContext()]);
    const openTab = async (page: Page) => {
      await page.goto(`${address}#workspace=sample`);
      return drive(page);
    };
    const page = await context.newPage();
    const session = await context.newCDPSession(page);
    const setQuota = (quotaSize?: number) =>
      session.send("Storage.overrideQuotaForOrigin", { origin: new URL(address).origin, quotaSize });
    // The browser remembers how much room it last found, and looks again only for a write that is larger.
    await setQuota(3e6);
    const app = await openTab(page);
    await app.click("The browser may clear this");
    await app.see("It holds the only copy");
    await app.open("kitty.py");
    const before = await app.textOf("kitty.py");
    await setQuota(1);
    await app.pick({ "large.bin": randomBytes(4e6) }, () => app.command("Import files"));
    await app.see("There is no room");
    await app.click("Dismiss");
    await app.type("kitty.py", "Home", "# Mine\n");
    await app.click("Save");
    await app.see("There is no room");
    const other = await openTab(await context.newPage());
    await other.open("kitty.py");
    expect(await other.textOf("kitty.py")).toBe(before);
    expect(await other.row("large.bin").count()).toBe(0);
    await setQuota();
    await app.save();
    await eventually(() => other.textOf("kitty.py")).toMatch(/^# Mine/);
  });

  test("on iOS, installing is offered before the first import, and an export goes to the share sheet", async () => {
    const app = await openApp({
      ...PHONE,
      userAgent:
        "Mozilla/5.0 (iPhone; CPU iPhone OS 18_0 like Mac OS X) AppleWebKit/605.1.15 Mobile/15E148 Safari/604.1",
      prepare: () => {
        Object.defineProperty(navigator, "userActivation", { value: { isActive: false } });
        Object.assign(navigator, {
          canShare: () => true,
          share: async ({ files }: ShareData) => Object.assign(window, { shared: files?.[0]?.name }),
        });
      },
    });
    await app.click(/^Import files/);
    await app.see("Add to Home Screen");
    await app.pick({ "a.txt": "a" }, () => app.click("Import into this tab"));
    await app.see("Imported 1 file");
    await app.command("Export all as a zip");
    await app.click("Share");
    await eventually(() => app.page.evaluate("window.shared")).toBe("Sample.zip");
  });
});
