// Commands for one's own window, presence, activity hooks and the settings that they come from.

import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect, test, vi } from "vitest";
import { z } from "zod";
import { LayeredSettings } from "../../hosts/node/settings.ts";
import { listen } from "../support/listen.ts";
import { lacksGit } from "../support/programs.ts";
import { scratchFolder, writeFiles } from "../support/scratch.ts";
import { eventually, invite, serve } from "./hub.ts";

test("a command reaches only the caller's focused window, once", async () => {
  const hub = await serve();
  const { operator } = hub;
  const room = await hub.room();
  const ann = await invite(room, "Ann");
  const command = (input: object, by = operator) => by.call("POST /api/command", input);
  await expect(command({ verb: "next-tab" })).rejects.toMatchObject({ code: "no-window" });
  const windows = [
    await operator.listen("w1"),
    await room.listen("w2"),
    await room.listen("w3"),
    await ann.listen("w2"),
  ];
  await room.call("POST ./activity", { activity: "window-focus", window: "w2" });

  await command({ verb: "open-file", args: ["a.txt", 3], id: "press-1" });
  await command({ verb: "open-file", args: ["a.txt", 3], id: "press-1" });
  await command({ verb: "next-tab", workspace: hub.bothy.folder });
  await command({ verb: "show-pane", args: { pane: "chat" } }, ann);
  for (const input of [{ verb: "approve" }, { verb: "constructor" }, { verb: "open-file", args: { line: 1 } }])
    await expect(command(input)).rejects.toMatchObject({ code: "bad-request" });
  await expect(command({ verb: "next-tab", workspace: operator.workspace }, ann)).rejects.toMatchObject({
    code: "not-allowed",
  });
  await eventually(() => windows.map((each) => each.of("command").map(({ verb, args }) => [verb, args]))).toEqual([
    [["next-tab", {}]],
    [["open-file", { path: "a.txt", line: 3 }]],
    [],
    [["show-pane", { pane: "chat" }]],
  ]);
});

test("presence has the name from the credential, and ends with the window", async () => {
  const room = await (await serve()).room();
  const ann = await invite(room, "Ann");
  const [events, own] = [await room.listen(), await ann.listen("w")];
  const whereabouts = { path: "s.csv", cell: { sheet: "s", row: 1, column: 2 }, isEditing: true };
  await expect(ann.call("POST ./presence", { window: "w", whereabouts: { name: "Boss" } })).rejects.toMatchObject({
    code: "bad-request",
  });
  await expect(room.call("POST ./presence", { window: "w", whereabouts })).rejects.toMatchObject({ code: "no-window" });
  await ann.call("POST ./presence", { window: "w", whereabouts });
  expect(await room.call("GET ./presence")).toMatchObject([{ name: "Ann", ...whereabouts }]);
  own.stop();
  await eventually(() => events.of("presence").map(({ presence }) => presence?.name)).toEqual(["Ann", undefined]);
  expect(await room.call("GET ./presence")).toEqual([]);
});

test.skipIf(lacksGit())(
  "hooks come only from personal settings, encode their values, drop repeats, and pause when they fail",
  async () => {
    const asked: string[] = [];
    const { url } = await listen((request, response) =>
      response.writeHead(asked.push(request.url) && request.url === "/fails" ? 500 : 200).end(),
    );
    const hooksFile = (...hooks: object[]) => JSON.stringify({ hooks });
    const bin = scratchFolder({ "xdg-open": '#!/bin/sh\necho "$1" >> "$0.log"\n' });
    chmodSync(join(bin, "xdg-open"), 0o755);
    const hooks = [
      { on: "builder-active", call: `${url}/b?w={workspace}&b={builder}` },
      { on: "builder-active", call: `${url}/fails` },
      { on: "window-focus", open: "deck://focus/{workspace}" },
    ];
    const files = { ".bothy/settings.json": hooksFile({ on: "builder-active", call: `${url}/committed` }) };
    const hub = await serve({ files, settings: { hooks }, env: { PATH: bin + delimiter + process.env.PATH } });
    const { folder } = hub.bothy;
    const active = (builder: string) => hub.operator.call("POST ./activity", { activity: "builder-active", builder });
    const called = (builder: string) => `/b?w=${encodeURIComponent(folder)}&b=${builder}`;
    await active("a&b c");
    await eventually(hub.said).toContain("is paused");
    await active("a&b c");
    await active("next");
    await eventually(() => asked.toSorted()).toEqual([called("a%26b%20c"), called("next"), "/fails"]);
    expect(hub.said().match(/is paused|is ignored/g)).toEqual(["is ignored", "is paused"]);

    await hub.operator.call("POST ./activity", { activity: "window-focus" });
    const log = join(bin, "xdg-open.log");
    if (process.platform === "linux")
      await eventually(() => existsSync(log) && readFileSync(log, "utf8")).toBe(
        `deck://focus/${encodeURIComponent(folder)}\n`,
      );

    const git = (...args: string[]) =>
      execFileSync("git", args, { cwd: folder, env: { PATH: process.env.PATH }, stdio: "ignore" });
    writeFiles(folder, {
      ".bothy/settings.local.json": hooksFile({ on: "builder-active", call: `${url}/local/{builder}` }),
    });
    git("init");
    await active("untracked");
    git("add", ".");
    await active("tracked");
    await eventually(() => asked.slice(3).sort()).toEqual([called("tracked"), "/local/untracked"]);
  },
);

test("settings are merged layer by layer, and a broken edit leaves the last good one", async () => {
  const home = scratchFolder({ "settings.json": '\ufeff{"x": {"a": 1, "b": 1, "c": 1, "e": 1}}' });
  const folder = scratchFolder({
    ".bothy/settings.json": '{"x": {"b": 2, "c": 2}}',
    ".bothy/settings.local.json": '{"x": {"c": 3, "e": null}}',
  });
  vi.stubEnv("BOTHY_HOME", home);
  const warnings: string[] = [];
  const settings = new LayeredSettings((message) => warnings.push(message));
  const number = z.number().default(0);
  const read = () =>
    settings.read(
      { key: "x", schema: z.object({ a: number, b: number, c: number, d: number, e: number }).prefault({}) },
      folder,
    );
  expect(await read()).toEqual({ a: 1, b: 2, c: 3, d: 0, e: 0 });
  writeFiles(folder, { ".bothy/settings.local.json": '{"x": ', ".bothy/settings.json": '{"x": {"b": "two"}}' });
  await read();
  expect(await read()).toEqual({ a: 1, b: 1, c: 3, d: 0, e: 0 });
  expect(warnings).toHaveLength(2);
  vi.unstubAllEnvs();
});
