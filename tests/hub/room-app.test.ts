// Rooms in real browsers.

import { describe, expect, test } from "vitest";
import { drive } from "../app/drive.ts";
import { faultsOf } from "../app/faults.ts";
import { openGrid } from "../app/grid.ts";
import { eventually, newContext, SLOWLY } from "../app/page.ts";
import { lacksChromium } from "../support/chromium.ts";
import { mockModel } from "../support/mock-model.ts";
import { gate, serve } from "./hub.ts";
import { cuttableLine } from "./line.ts";

async function browserAt(address: string) {
  const page = await (await newContext()).newPage();
  await page.goto(address);
  return drive(page);
}

async function joinAs(link: string, name: string) {
  const app = await browserAt(link);
  await app.page.getByLabel("Your name").fill(name);
  await app.click("Join");
  await app.click("I have kept it");
  await app.see("Synced with the hub");
  return app;
}

describe.skipIf(lacksChromium())("a room in the app", SLOWLY, () => {
  test("an owner replaces their recovery code, frees old versions and deletes the room", async () => {
    const hub = await serve();
    const room = await hub.room("Trip");
    for (const text of ["a", "b"]) await room.write("plan.txt", text.repeat(5000));
    const { code } = await room.call("POST ./invitations", { role: "owner" });
    const ann = await joinAs(`${hub.address}#join=${code}`, "Ann");
    const dialog = ann.page.getByRole("dialog");
    const answer = async (text: string) => {
      await dialog.getByRole("textbox").fill(text);
      await ann.page.keyboard.press("Enter");
    };
    await ann.click(/^Members/);
    await ann.click("Make a new one");
    await ann.click("I do not have it");
    await dialog.getByRole("button", { name: "Close" }).click();
    await ann.see(/use your earlier code before/);
    await ann.see(/^10 kB of/);
    await ann.click("Free old versions");
    await answer("0");
    await ann.see(/^5 kB of/);
    expect(await faultsOf(ann)).toEqual([]);
    await ann.click("Delete");
    await answer("Trip");
    await ann.see("No longer let in");
  });

  test("two people review a plan, one of them offline, and reply in the same thread", async () => {
    const hub = await serve();
    const owner = await hub.room();
    await owner.write("plan.md", "# Plan\n\nWe ship in March.\n");
    const line = await cuttableLine(hub.port);
    const reviewerAt = async (address: string, name: string) => {
      const app = await joinAs(`${address}#join=${(await owner.call("POST ./invitations")).code}`, name);
      await app.command("plan.md");
      const say = async (words: string) => {
        await app.page.getByText("We ship").hover();
        await app.click(/^Comment on “We ship/);
        await app.page.keyboard.type(`${words}\n`);
        await app.button("Comment").waitFor({ state: "detached" });
      };
      return { ...app, say };
    };
    const [ann, ben] = [await reviewerAt(hub.address, "Ann"), await reviewerAt(line.address, "Ben")];
    await ben.say("Too soon?");
    await ann.see("Too soon?");
    line.cut();
    await ben.see("Hub away");
    await ben.say("April is safer.");
    await ann.say("It is fine.");
    await eventually(() => owner.read("plan.md")).toContain("It is fine.");
    line.mend();
    await ben.see("It is fine.");
    await ann.see("April is safer.");
    expect((await owner.read("plan.md")).match(/@\w+/g)).toEqual(["@Ben", "@Ann", "@Ben"]);
    expect(await owner.engine("review.list")).toEqual([]);
  });

  test("two browsers and an agent edit one sheet, one goes offline and returns, and all converge with nothing lost", async () => {
    const cells = [{ cell: "C4", value: "=B4*2" }];
    const writing = gate({ calls: [["write_cells", { path: "costs.csv", cells }]] });
    const model = await mockModel([
      { text: "I will look first.", calls: [["read_cells", { path: "costs.csv", range: "A1:C4" }]] },
      writing.turn,
      { text: "I doubled the coal." },
    ]);
    const hub = await serve({ flags: model.flags });
    const owner = await hub.room();
    await owner.call("POST ./room", { mode: "automatic" });
    for (const draft of ["a", "b", "c"]) await owner.write("costs.csv", draft);
    await owner.write("costs.csv", "Item,Price,Total\nMap,1,\nGas,2,\nCoal,3,\n");
    const line = await cuttableLine(hub.port);
    const linkAt = async (address: string) => `${address}#join=${(await owner.call("POST ./invitations")).code}`;
    const ann = await joinAs(await linkAt(hub.address), "Ann");
    const ben = await joinAs(await linkAt(line.address), "Ben");
    await ann.click(/^Channel/);
    await ann.editor("Message to the room").fill("@agent double the coal");
    await ann.click("Post");
    await writing.reached;
    await ben.click(/^Channel/);
    await ben.page.reload();
    await ben.see("I will look first.");
    expect(await faultsOf(ben)).toEqual([]);

    const grids = new Map([
      [ann, await openGrid(ann, "costs.csv")],
      [ben, await openGrid(ben, "costs.csv")],
    ]);
    const enter = async (app: typeof ann, cell: string, keys: string) => {
      await grids.get(app).go(cell);
      await app.page.keyboard.type(keys);
    };
    await enter(ann, "B2", "10");
    await ben.see("Ann is typing");
    expect(await faultsOf(ben)).toEqual([]);
    await ann.page.keyboard.press("Enter");
    await grids.get(ben).shows({ B2: "10" });

    line.cut();
    await ben.see("Hub away");
    await enter(ben, "B3", "20\n");
    await enter(ben, "A2", "Ben's map\n");
    await ben.see("Hub away · 2 to send");
    await enter(ann, "A2", "Ann's map\n");
    await enter(ann, "B4", "30\n");
    await eventually(() => owner.read("costs.csv")).toContain("Coal,30");
    writing.open();
    await grids.get(ann).shows({ C4: "60" });
    await grids.get(ben).shows({ A2: "Ben's map", B3: "20", B4: "3" });

    line.mend();
    await ben.see("Your change clashed with another");
    await eventually(() => owner.read("costs.csv")).toMatch(/^Item,Price,Total\nAnn's map,10,\nGas,20,\nCoal,30,.+\n$/);
    const [{ id, digest, author, diff }] = await owner.engine("review.list");
    expect([author.name, diff.files[0].parts.map(({ after }) => after)]).toEqual(["Ben", ["Ben's map"]]);
    await owner.engine("review.approve", id, { digest, overwrite: true });
    for (const grid of grids.values()) await grid.shows({ A2: "Ben's map", B2: "10", B3: "20", B4: "30", C4: "60" });

    // Her undo means her own edit, whatever number the hub gave it.
    await enter(ann, "C2", "oops\n");
    await grids.get(ben).shows({ C2: "oops" });
    await ann.page.keyboard.press("ControlOrMeta+Z");
    await grids.get(ben).shows({ C2: "", A2: "Ben's map" });
    for (const app of [ann, ben]) expect(await app.exported()).toEqual({ "costs.csv": await owner.read("costs.csv") });
    await ann.click(/^Notifications/);
    await ann.see("double the coal");
    expect(await faultsOf(ann)).toEqual([]);
  });

  test("a browser's workspace is shared, a guest is invited, seen, driven by a script and removed", async () => {
    const hub = await serve({ flags: ["--no-folder"] });
    const host = await browserAt(`${hub.address}#token=${hub.operator.token}`);
    await host.importFiles({ "notes.txt": "one\ntwo\n", ".env": "KEY=secret" });
    await host.command("Share this workspace");
    await host.answer("Trip");
    await host.see("Synced with the hub");
    await host.click("Members");
    await host.click("Invite");
    await host.dialog.getByRole("button", { name: "Editor" }).click();
    const link = await host.dialog.locator(".secret").innerText();
    await host.page.keyboard.press("Escape");

    const guest = await joinAs(link, "Ann");
    await guest.open("notes.txt");
    expect(await guest.exported()).toEqual({ "notes.txt": "one\ntwo\n" });
    expect(await guest.row(".env").count()).toBe(0);
    await guest.type("notes.txt", "End", "three\n");
    await guest.save();
    await host.see("In notes.txt");
    expect(await faultsOf(host)).toEqual([]);
    await hub.operator.call("POST /api/command", { verb: "open-file", args: { path: "notes.txt" } });
    await eventually(() => host.textOf("notes.txt")).toBe("one\ntwo\nthree\n");
    await host.page.locator('.peer-caret[data-name="Ann"]').waitFor({ state: "attached" });

    const second = drive(await guest.page.context().newPage());
    await second.page.goto(guest.page.url());
    await second.open("notes.txt");
    for (const [tab, line] of [
      [second, "four"],
      [guest, "five"],
    ] as const) {
      await tab.type("notes.txt", "End", `${line}\n`);
      await tab.save();
      for (const app of [host, guest, second]) await eventually(() => app.textOf("notes.txt")).toContain(line);
    }
    expect(await host.textOf("notes.txt")).toBe("one\ntwo\nthree\nfour\nfive\n");

    await host.click("Members");
    await host.click("Remove Ann");
    await host.dialog.getByRole("button", { name: "Remove", exact: true }).click();
    await guest.see("No longer let in");
  });
});
