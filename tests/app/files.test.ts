import { strToU8, zipSync } from "fflate";
import { describe, expect, test } from "vitest";
import { lacksChromium } from "../support/chromium.ts";
import { scratchFolder } from "../support/scratch.ts";
import { eventually, openApp, SLOWLY } from "./page.ts";
import { numbered, PDF, PNG } from "./samples.ts";

describe.skipIf(lacksChromium())("files in the app", SLOWLY, () => {
  test("are created, renamed, moved, searched, trashed and restored", async () => {
    const app = await openApp({ workspace: "first" });
    await app.click("New file");
    await app.answer("notes/plan.txt");
    await app.type("notes/plan.txt", "End", "Take the early train.");
    await app.save();
    await app.click("New folder");
    await app.answer("notes");
    await app.see("That name is taken");
    await app.answer("trip");

    await app.row("notes").dragTo(app.row("trip"));
    await app.editor("trip/notes/plan.txt").waitFor();
    await app.row("plan.txt").click();
    await app.page.keyboard.press("F2");
    await app.dialog.waitFor();
    await app.page.keyboard.type("route\n");
    await eventually(() => app.textOf("trip/notes/route.txt")).toBe("Take the early train.");

    await app.click("Search");
    await app.page.getByRole("searchbox").fill("EARLY (bus|train)");
    await app.see("Nothing matches");
    await app.click("Regular expression");
    await app.click("1 Take the early train.");
    await app.editor("trip/notes/route.txt").waitFor();

    await app.row("trip").click({ button: "right" });
    await app.choose("Move to the trash");
    await app.see("No files yet");
    await app.click("Trash");
    await app.click("Restore trip/notes/route.txt");
    await app.see("The trash is empty");
    expect(await app.exported()).toEqual({ "trip/notes/route.txt": "Take the early train." });
  });

  test("a search names the file that it read only in part, and a zip the secret that it left out", async () => {
    const app = await openApp({ workspace: "first" });
    await app.importFiles({ "long.log": `${"hay\n".repeat(2 ** 22)}needle\n`, ".env": "KEY=1" });
    await app.click("Search");
    await app.page.getByRole("searchbox").fill("needle");
    await app.see("Searched only the first 16 MiB of: long.log");
    await app.see("Nothing matches");
    expect(Object.keys(await app.exported())).toEqual(["long.log"]);
    await app.see(/left out.*\.env/i);
  });

  test("two tabs see each other's saves, merge apart, and meet in the merge view on the same line", async () => {
    const one = await openApp({ workspace: "first" });
    await one.importFiles({ "a.txt": `\ufeff${numbered(9).replaceAll("\n", "\r\n")}` });
    const two = await one.openTab();
    for (const tab of [one, two]) await tab.open("a.txt");
    await two.type("a.txt", "End", "two's end");
    await one.type("a.txt", "Home", "one's ");
    await one.save();
    await two.see("Someone else has changed this file");
    await two.save();
    await eventually(() => one.textOf("a.txt")).toBe(`one's ${numbered(9)}two's end`);

    await two.type("a.txt", "Home", "B ");
    await one.type("a.txt", "Home", "A ");
    await one.type("a.txt", "End", "!");
    await one.save();
    await two.click("Save");
    await two.see("Someone else changed the same lines");
    expect(await two.textOf("Theirs, as saved")).toMatch(/^A one's/);
    expect(await one.textOf("a.txt")).toMatch(/^A one's/);
    await two.click("Save this version");
    await eventually(() => one.textOf("a.txt")).toMatch(/^B one's/);
    expect((await one.exported())["a.txt"]).toBe(`\ufeffB one's ${numbered(9).replaceAll("\n", "\r\n")}two's end!`);
  });

  test("unsaved text outlasts its tab, and closing a file asks about it", async () => {
    const app = await openApp();
    await app.open("kitty.py");
    await app.type("kitty.py", "Home", "# Draft\n");
    await eventually(() =>
      app.page.evaluate(`new Promise((resolve) => {
      indexedDB.open("bothy/drafts").onsuccess = ({ target }) => {
        target.result.transaction("drafts").objectStore("drafts").count().onsuccess = (event) => resolve(event.target.result);
      };
    })`),
    ).toBe(1);
    await app.page.reload();
    await eventually(() => app.textOf("kitty.py")).toMatch(/^# Draft/);
    await app.click("Close kitty.py");
    await app.click("Discard");
    await app.open("kitty.py");
    expect(await app.textOf("kitty.py")).toMatch(/^"""/);
  });

  test("a long import shows that it is under way until it ends", async () => {
    const prepare = () => {
      const read = Blob.prototype.arrayBuffer;
      const released = new Promise((release) => Object.assign(globalThis, { release }));
      Blob.prototype.arrayBuffer = function () {
        return released.then(() => read.call(this));
      };
    };
    const app = await openApp({ workspace: "first", prepare });
    await app.page.clock.install();
    await app.pick({ "slow.txt": "" }, () => app.command("Import files"));
    const bar = app.page.getByRole("progressbar", { name: "Reading 1 file…" });
    await bar.waitFor();
    await app.page.clock.fastForward(60_000);
    expect(await bar.isVisible()).toBe(true);
    await app.page.evaluate("release()");
    await app.see("Imported 1 file.");
    expect(await app.page.getByRole("progressbar").count()).toBe(0);
  });

  test("zips and folders come in and go out without Git's metadata, and a bad zip changes nothing", async () => {
    const app = await openApp({ workspace: "first" });
    const zip = (files: Record<string, string>) =>
      zipSync(Object.fromEntries(Object.entries(files).map(([name, text]) => [name, strToU8(text)])));
    const importZip = (bytes: Uint8Array) => app.pick({ "p.zip": bytes }, () => app.command("Import a zip"));
    await importZip(zip({ "ok.txt": "", "../out.txt": "" }));
    await app.see("Use a path inside the workspace");
    await importZip(strToU8("no zip"));
    await app.see("The zip could not be read");
    await importZip(zip({ "p/计划.txt": "old", "p/.git/HEAD": "ref", "__MACOSX/p/._a": "", "p/.env": "KEY=1" }));
    await app.see("Imported 2 files");
    await importZip(zip({ "p/计划.txt": "new" }));
    await app.click("Replace");
    await app.see("Imported 1 file.");

    const folder = scratchFolder({ "site/index.html": "<p>", "site/.git/config": "" });
    const [chooser] = await Promise.all([app.page.waitForEvent("filechooser"), app.command("Import a folder")]);
    await chooser.setFiles(`${folder}/site`);
    await app.row("site").waitFor();
    expect(await app.exported()).toEqual({ "p/计划.txt": "new", "site/index.html": "<p>" });
    await app.see("p/.env");
  });

  test("images and PDFs show, and what cannot says why", async () => {
    const app = await openApp({ workspace: "first" });
    await app.importFiles({ "dot.png": PNG, "map.pdf": PDF, "bad.pdf": "%PDF-", "a.bin": Uint8Array.of(0, 1) });
    await app.row("dot.png").click();
    await app.see("1 × 1");
    await app.row("map.pdf").click();
    await app.pane("Page 1").getByText("Corrour").waitFor({ state: "attached" });
    const corner = await app.page
      .locator(".pdf-page canvas")
      .evaluate((canvas: HTMLCanvasElement) => [
        ...(canvas.getContext("2d")?.getImageData(5, canvas.height - 5, 1, 1).data ?? []),
      ]);
    expect(corner).toEqual([255, 0, 0, 255]);
    await app.row("bad.pdf").click();
    await app.see("could not be shown");
    await app.row("a.bin").click();
    await app.see("not UTF-8 text");
  });

  test("workspaces are made, switched between and deleted", async () => {
    const app = await openApp();
    await app.command("New workspace");
    await app.answer("Accounts");
    await app.see("No files yet");
    await app.click("Accounts");
    await app.page.getByRole("menuitemradio", { name: "Sample" }).click();
    await app.row("kitty.py").waitFor();
    await app.command("Delete this workspace");
    await app.click("Delete");
    await app.button("Accounts").waitFor();
    expect(await app.page.evaluate(async () => (await indexedDB.databases()).map(({ name }) => name))).not.toContain(
      "bothy/workspace/sample",
    );
  });

  test("a folder opens in place, follows outside edits, and says when access has lapsed", async () => {
    // No test can answer the system's picker, so it gives a folder of the browser's own, through the same API.
    const app = await openApp({
      prepare: () => {
        if (!isSecureContext) return;
        const folder = async () =>
          (await navigator.storage.getDirectory()).getDirectoryHandle("mine", { create: true });
        const file = async () => (await folder()).getFileHandle("a.txt", { create: true });
        Object.assign(window, {
          showDirectoryPicker: folder,
          read: async () => (await (await file()).getFile()).text(),
          names: async () => Array.fromAsync((await folder()).keys()),
          write: async (text: string) => new Blob([text]).stream().pipeTo(await (await file()).createWritable()),
        });
        Object.assign(FileSystemHandle.prototype, {
          queryPermission: async () => sessionStorage.access ?? "granted",
          requestPermission: async () => sessionStorage.removeItem("access") ?? "granted",
        });
      },
    });
    const { page } = app;
    const comeBack = () => page.evaluate("dispatchEvent(new Event('focus'))");
    await page.evaluate("write('one')");
    await app.command("Open a folder in place");
    await app.row("a.txt").click();
    await app.type("a.txt", "End", " two");
    await app.save();
    expect(await page.evaluate("Promise.all([read(), names()])")).toEqual(["one two", ["a.txt"]]);
    await page.evaluate("write('from elsewhere')");
    await comeBack();
    await eventually(() => app.textOf("a.txt")).toBe("from elsewhere");
    await app.click("History");
    await app.see("Outside Bothy ·");

    await page.evaluate("sessionStorage.access = 'prompt'");
    await comeBack();
    await app.see("Access to mine has lapsed");
    await page.reload();
    await app.click("Allow access");
    await app.row("a.txt").waitFor();
  });
});
