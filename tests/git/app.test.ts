import { describe, expect, test } from "vitest";
import { drive } from "../app/drive.ts";
import { eventually, newContext, openApp, SLOWLY } from "../app/page.ts";
import { serve } from "../hub/hub.ts";
import { lacksChromium } from "../support/chromium.ts";
import { lacksGit } from "../support/programs.ts";
import { httpBackend, realGit, TOKEN, upstream } from "./remotes.ts";

async function clone(app: ReturnType<typeof drive>, address: string) {
  await app.click("Source control");
  await app.click("Clone a repository");
  await app.answer(address);
  await app.page.getByLabel("Access token").fill(TOKEN);
  await app.click("Sign in");
  await app.see("Level with origin/main");
}

async function commit(app: ReturnType<typeof drive>, message: string) {
  await app.editor("Commit message").fill(message);
  await app.editor("Commit message").press("ControlOrMeta+Enter");
  await app.page.getByLabel("Your name").fill("Ann");
  await app.page.getByLabel("Email address").fill("ann@example.com");
  await app.dialog.getByRole("button", { name: "Save" }).click();
  await app.pane("Commits").getByText(message).waitFor();
}

describe.skipIf(lacksChromium() || lacksGit())("source control in the app", SLOWLY, () => {
  test("a browser clones, commits, settles a conflict and pushes", async () => {
    const long = Array.from({ length: 500 }, (_, at) => `line ${at}\n`).join("");
    const remote = upstream({ "a.txt": "one\n", "src/长.txt": long });
    remote.publish({ "src/长.txt": `${long}more\n` }, "A version that is packed as a delta");
    const { address } = await httpBackend(remote.root, { isPrivate: true, answersPages: true });
    const app = await openApp({ workspace: "first" });
    await clone(app, address);
    await app.open("a.txt");
    await app.type("a.txt", "End", "mine\n");
    await app.save();
    await app.importFiles({ "b.txt": "b\n", "scrap.txt": "x\n" });
    await app.click("Source control");
    await app.click("Discard the changes to scrap.txt");
    await app.click("Stage a.txt");
    await app.pane("Staged").getByRole("button", { name: "a.txt Changed" }).click();
    await app.pane("Staged").getByText("mine").waitFor();
    await commit(app, "Add my line");
    remote.publish({ "a.txt": "one\ntheirs\n" });
    await app.click("Push");
    await app.see("Pull, and then push again.");
    await app.click("Pull");
    await app.click("Settle a.txt");
    await app.choose("Keep this branch's file");
    await app.click("Commit");
    await app.see("2 ahead of origin/main, 0 behind");
    await app.click("Push");
    await app.see("Level with origin/main");
    expect([remote.bare.git("show", "main:a.txt"), remote.bare.git("ls-tree", "--name-only", "main")]).toEqual([
      "one\nmine",
      "a.txt\nsrc",
    ]);
    remote.bare.expectSound();
    await app.click("main");
    await app.choose("New branch");
    await app.answer("idea");
    await app.button("idea").waitFor();
    expect(Object.keys(await app.exported()).sort()).toEqual(["a.txt", "b.txt", "src/长.txt"]);
    expect(await app.row(".git").count()).toBe(0);
  });

  test("a served folder turns Git on in place, and a browser's own workspace goes through the hub", async () => {
    const remote = upstream();
    const { address } = await httpBackend(remote.root, { isPrivate: true });
    const hub = await serve({ files: { "notes.txt": "one\n" } });
    const app = drive(await (await newContext()).newPage());
    await app.page.goto(`${hub.address}#token=${hub.operator.token}`);
    await app.click("Source control");
    await app.click("Turn on Git");
    await app.button("Stage notes.txt").waitFor();
    await commit(app, "Start");
    expect(realGit(hub.bothy.folder).git("log", "--format=%an %s")).toBe("Ann Start");

    const own = drive(await app.page.context().newPage());
    await own.page.goto(`${hub.address}#workspace=first`);
    await clone(own, address);
    await own.importFiles({ "b.txt": "b\n" });
    await own.click("Source control");
    await own.button("Stage b.txt").waitFor();
    await commit(own, "Through the hub");
    await own.click("Push");
    await eventually(() => remote.bare.git("log", "-1", "--format=%s")).toBe("Through the hub");
  });
});
