// The app on the folder that `bothy serve` was started in.

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { drive } from "../app/drive.ts";
import { openGrid } from "../app/grid.ts";
import { eventually, newContext, SLOWLY } from "../app/page.ts";
import { lacksChromium } from "../support/chromium.ts";
import { serve } from "./hub.ts";

describe.skipIf(lacksChromium())("a served folder in the app", SLOWLY, () => {
  test("opens on the folder's files, follows the disk, and goes on without the hub", async () => {
    const hub = await serve({ files: { "notes.txt": "one\ntwo\nthree\n", "costs.csv": "Item,Price\nMap,12\n" } });
    const onDisk = (path: string) => readFileSync(join(hub.bothy.folder, path), "utf8");
    const page = await (await newContext({ serviceWorkers: "allow" })).newPage();
    const app = drive(page);
    await page.goto(`${hub.address}#token=${hub.operator.token}`);
    await app.row("notes.txt").waitFor();
    expect(page.url()).not.toContain("token");

    const grid = await openGrid(app, "costs.csv");
    await grid.go("B2");
    await page.keyboard.type("13\n");
    await eventually(() => onDisk("costs.csv")).toBe("Item,Price\nMap,13\n");

    await app.open("notes.txt");
    await app.type("notes.txt", "End", "four\n");
    await app.save();
    expect(onDisk("notes.txt")).toBe("one\ntwo\nthree\nfour\n");
    writeFileSync(join(hub.bothy.folder, "later.txt"), "from an editor\n");
    await app.row("later.txt").waitFor();
    await app.send('replace "one" with "ONE"');
    await app.click("Accept all");
    await eventually(() => app.textOf("notes.txt")).toContain("ONE");

    await page.waitForFunction(() => navigator.serviceWorker.controller);
    expect(await hub.stop()).toBe(0);
    await page.reload();
    await app.row("later.txt").waitFor();
    await app.open("notes.txt");
    await eventually(() => app.textOf("notes.txt")).toBe("ONE\ntwo\nthree\nfour\n");
    await app.type("notes.txt", "End", "offline\n");
    await app.save();

    writeFileSync(join(hub.bothy.folder, "notes.txt"), "zero\nONE\ntwo\nthree\nfour\n");
    await hub.again();
    await eventually(() => onDisk("notes.txt")).toBe("zero\nONE\ntwo\nthree\nfour\noffline\n");
    await eventually(() => app.textOf("notes.txt")).toBe("zero\nONE\ntwo\nthree\nfour\noffline\n");
  });
});
