import { describe, expect, test } from "vitest";
import { call } from "../agent/agent.ts";
import { lacksChromium } from "../support/chromium.ts";
import { preparedEnvironments } from "../support/environments.ts";
import { listen } from "../support/listen.ts";
import { mockModel } from "../support/mock-model.ts";
import { eventually, openApp, PHONE, SLOWLY } from "./page.ts";

const { folder: environments, isLacking } = await preparedEnvironments("python");

describe.skipIf(lacksChromium() || isLacking)("running things in the app", SLOWLY, () => {
  test("on a phone: Run saves and runs a file, the key row works, and a tool's output is live", async () => {
    const app = await openApp({ environments, ...PHONE });
    const go = (name: string) =>
      app.page.getByRole("navigation", { name: "Panes" }).getByRole("button", { name }).tap();
    await go("Files");
    await app.row("kitty.py").tap();
    await app.type("kitty.py", "End", "print('Mine')\n");
    await app.button("Run").tap();
    await eventually(app.screen).toMatch(/Ben\s+-26\.42[\s\S]*Mine\s+Finished/);

    await app.button("New shell").tap();
    await app.shell("echo go$((1 + 1)); sleep 600", /go2/);
    await app.button("Ctrl").tap();
    await app.page.keyboard.type("c");
    await eventually(app.screen).toMatch(/\^C[\s\S]*#\s*$/);
    await app.button("Up").tap();
    await eventually(async () => (await app.screen()).match(/sleep 600/g)?.length).toBe(2);
    await app.button("No network").tap();
    await app.see("needs a hub's relay");
    await app.click("Dismiss");

    const model = await mockModel([call("run_command", { command: "echo half$((1 + 1)); sleep 600" })]);
    await go("Chat");
    await app.addModel(model.baseUrl);
    await app.send("Wait");
    await app.see("half2");
    await app.button("Stop").tap();
    await app.button("Continue").waitFor();
  });

  test("a guest's pages show in a frame that reaches neither the app's data nor the network", async () => {
    const asked: unknown[] = [];
    const outside = await listen((request, response) => response.end(String(asked.push(request.url))));
    const app = await openApp({ environments, workspace: "first" });
    await app.importFiles({
      "index.html": `<link rel="stylesheet" href="a.css">
        <h1></h1>
        <p></p>
        <a href="next.html">Next</a>
        <img src="${outside.url}/image">
        <script type="module" src="main.js"></script>`,
      "a.css": "h1 { color: rgb(1, 2, 3) }",
      "word.js": "export default 'Module'",
      "word.txt": "fetched",
      serve: "#!/bin/sh\npython3 -m http.server 8000\n",
      "next.html": "Second page",
      "main.js": `import word from "./word.js";
        const tries = [
          () => localStorage.length,
          () => top.document.title,
          () => indexedDB.open("bothy/preferences"),
          () => fetch("${outside.url}"),
        ];
        const results = await Promise.allSettled(tries.map(async (attempt) => attempt()));
        document.querySelector("p").textContent = results.map(({ status }) => status).join();
        document.querySelector("h1").textContent = word + " " + await (await fetch("word.txt")).text();`,
    });
    await app.click("Show or hide the terminal");
    await app.shell("./serve", /Serving HTTP/);
    await app.click("Preview port 8000");
    const frame = app.page.frameLocator(".preview").frameLocator("iframe");
    await frame.getByText("Module fetched").waitFor();
    expect(await frame.locator("h1").evaluate((heading) => getComputedStyle(heading).color)).toBe("rgb(1, 2, 3)");
    expect(await frame.locator("p").innerText()).toBe("rejected,rejected,rejected,rejected");
    await frame.getByText("Next").click();
    await frame.getByText("Second page").waitFor();
    expect(asked).toEqual([]);
  });

  test("what a person installs outlasts a reload until it is reset, and the status page tries things for real", async () => {
    const app = await openApp({ environments, workspace: "first" });
    await app.click("Show or hide the terminal");
    await app.shell("echo kept$((1 + 1)) > /usr/local/note; echo do''ne", /done[\s\S]*#\s*$/);
    await app.page.reload();
    await app.shell("cat /usr/local/note", /kept2[\s\S]*#\s*$/);
    await app.command("Settings: Storage");
    await app.see(/MB of /);
    await app.click("Reset");
    await app.dialog.getByRole("button", { name: "Reset" }).click();
    await eventually(app.screen).toMatch(/Ended with status/);
    await eventually(() => app.pane("Storage used").innerText()).toMatch(/sandbox\.\s+0 B/);
    await app.click("Start again");
    await app.shell("cat /usr/local/note", /No such file/);

    await app.command("Settings: Status");
    await app.pane("Its receipts").waitFor();
    expect((await app.pane("Self-test").innerText()).match(/Passed|Failed/g)).toEqual(Array(6).fill("Passed"));
    await app.see(/into \d+ modules? of WebAssembly/);
  });

  test("an environment downloads with progress, and is cancelled, resumed and removed", async () => {
    const app = await openApp({ environments, workspace: "first" });
    await app.command("Settings: Environments");
    await app.button("Remove base").waitFor();
    let release = () => {};
    const released = new Promise<void>((resolve) => {
      release = resolve;
    });
    let chunks = 0;
    await app.context.route("**/chunks/**", async (route) => {
      if (++chunks > 10) await released;
      await route.continue();
    });
    await app.click("Download python");
    await app.page.getByRole("progressbar", { name: "Downloading python" }).waitFor();
    await eventually(() => chunks).toBeGreaterThan(10);
    await app.click("Cancel python");
    await app.button("Download python").waitFor();
    release();
    await app.click("Download python");
    await app.click("Remove python");
    await app.button("Download python").waitFor();
  });
});
