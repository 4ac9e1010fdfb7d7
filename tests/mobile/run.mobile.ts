// An agent's run in the bundled page, driven only through the channel, while the system does its worst.

import { describe, expect, test } from "vitest";
import { PAGE_ADDRESS } from "../../mobile-bridge/channel/frames.ts";
import { scratchFolder } from "../support/scratch.ts";
import { killedRun } from "./killed-run.ts";
import { withResolvers } from "./phone.ts";
import { eventually, startPhone } from "./running.ts";
import { WEB_VIEWS } from "./web-views.ts";

const never = () => new Promise<never>(() => {});

for (const [name, { open, isLacking }] of Object.entries(WEB_VIEWS)) {
  describe.skipIf(isLacking())(`the page in ${name}`, () => {
    test("completes a task that runs Python, though it is killed in a command and again in a reply", async () => {
      const phone = await startPhone(open);
      await killedRun(phone);
      expect(new Set(phone.view.requests ?? [PAGE_ADDRESS])).toEqual(new Set([PAGE_ADDRESS]));
    });

    test("gives back a sandbox's caches on a memory warning, and holds the guest to 512 MiB", async () => {
      const { engine, native, events, shell } = await startPhone(open);
      const script = `import time; print("up", flush=True); input(); import json; print(json.dumps(["on"]))`;
      await engine.terminals.open("t", { columns: 80, rows: 24 }, `python3 -c '${script}'`);
      const output = () => events.map((event) => (event.type === "terminal-output" ? event.text : "")).join("");
      await eventually(output).toContain("up");
      native.tell("lifecycle", { state: "memory" });
      await eventually(() => events.find(({ type }) => type === "memory")?.freedBytes).toBeGreaterThan(1e6);
      await engine.terminals.type("t", "\n");
      await eventually(output).toContain('["on"]');
      const fill = (mebibytes: number) => shell(`python3 -c 'print("held", len(b"x" * (${mebibytes} << 20)) >> 20)'`);
      expect(await fill(300)).toContain("held 300");
      expect(await fill(600)).not.toContain("held 600");
    });
  });
}

describe.skipIf(WEB_VIEWS.Chromium.isLacking())("a run's life cycle", () => {
  const { open } = WEB_VIEWS.Chromium;

  test("goes on, with what was said to it meanwhile, when the whole app is started again", async () => {
    const folder = scratchFolder();
    const first = await startPhone(open, undefined, folder);
    const mock = await first.useModel([never, { text: "Begun." }, { text: "In Welsh." }]);
    await first.engine.runs.send("r1", { id: "m1", text: "Write a poem" });
    await eventually(() => mock.requests.length).toBe(1);
    await first.engine.runs.send("r1", { id: "m2", text: "Make it Welsh" });
    await first.close();

    const second = await startPhone(open, undefined, folder);
    // Nothing asks for the workspace.
    await eventually(() => mock.requests.length).toBeGreaterThan(1);
    await second.engine.runs.send("r1", { id: "m2", text: "Make it Welsh" });
    await second.ended("r1");
    const tasks = (await second.journal("r1")).filter((entry) => entry.type === "task");
    expect(tasks.map(({ text }) => text)).toEqual(["Write a poem", "Make it Welsh"]);
  });

  test("writes nothing while it is paused, and takes the step again in the foreground", async () => {
    const phone = await startPhone(open);
    const late = withResolvers<object>();
    const write = { calls: [["write_file", { path: "a.txt", content: "a" }]] };
    const mock = await phone.useModel([() => late.promise, write, { text: "Done." }]);
    await phone.engine.runs.send("r1", { id: "m1", text: "Write a" });
    await eventually(() => mock.requests.length).toBe(1);
    phone.native.tell("lifecycle", { state: "pause" });
    await eventually(() => phone.native.shown.at(-1)).toMatchObject({ isPaused: true, runs: [{ title: "Write a" }] });
    const calls: string[] = [];
    phone.taps.add((frame) => frame.includes('"lane":"native","kind":"call"') && calls.push(frame));
    late.resolve(write);
    await new Promise((resume) => setTimeout(resume, 1000));
    expect(calls).toEqual([]);
    phone.native.tell("lifecycle", { state: "foreground" });
    await phone.ended("r1");
    expect((await phone.journal("r1")).map(({ type }) => type)).toEqual(["task", "reply", "result", "reply", "end"]);
  });

  test("stays stopped once the person has stopped it", async () => {
    const phone = await startPhone(open);
    const mock = await phone.useModel([never, { text: "Unwanted." }]);
    await phone.engine.runs.send("r1", { id: "m1", text: "Think" });
    await eventually(() => mock.requests.length).toBe(1);
    await phone.engine.runs.stop("r1");
    await phone.ended("r1");
    phone.bridge.start();
    expect([await phone.engine.runs.working(), mock.requests.length]).toEqual([[], 1]);
  });

  test("is left, with a notice, when the same step is killed again and again", async () => {
    const phone = await startPhone(open);
    const mock = await phone.useModel(Array(9).fill(never));
    await phone.engine.runs.send("r1", { id: "m1", text: "Think" });
    for (let asked = 1; asked <= 6; asked++) {
      await eventually(() => mock.requests.length).toBe(asked);
      phone.bridge.start();
    }
    await eventually(() => phone.native.shown).toContainEqual(
      expect.objectContaining({ method: "notice.show", text: expect.stringContaining("keeps ending") }),
    );
    expect(await phone.engine.runs.working()).toEqual([]);
    await eventually(() => phone.native.shown.findLast(({ method }) => method === "work.show")?.runs).toEqual([]);
  });

  test("notifies in the background when it finishes or waits, unless it is muted", async () => {
    const { engine, device, native, ended, useModel, events } = await startPhone(open);
    const question = { calls: [["ask_person", { question: "Which colour?" }]] };
    const write = { calls: [["write_file", { path: "a.txt", content: "a" }]] };
    await useModel([{ text: "Seen." }, { text: "Hushed." }, question, write, { text: "Written." }], "review");
    const take = async (run: string) => {
      await engine.runs.send(run, { id: run, text: `Task ${run}` });
      await ended(run);
      await eventually(() => native.shown.at(-1)).toMatchObject({ method: "work.show", runs: [] });
    };
    await take("front");
    native.tell("lifecycle", { state: "background" });
    await device.mute("main", "muted", true);
    for (const run of ["muted", "asks", "writes"]) await take(run);
    await eventually(() => native.shown.filter(({ method }) => method === "notice.show")).toMatchObject([
      { run: "asks", title: "Task asks", text: "Which colour?" },
      { run: "writes", text: "Finished. Its changes wait for your review." },
    ]);
    native.tell("opened", { workspace: "main", run: "asks" });
    await eventually(() => events).toContainEqual({ type: "opened", run: "asks" });
  });

  test("a read in flight is made again after a restart, and a write fails saying so", async () => {
    const { engine, bridge } = await startPhone(open);
    await engine.files.save("a.txt", "a", undefined, "Make it");
    const [read, moved] = [engine.files.bytes("a.txt"), engine.files.create("b.txt", "file", "Make another")];
    bridge.start();
    await expect(moved).rejects.toMatchObject({ code: "unknown-outcome" });
    expect(await read).toEqual(new Uint8Array([97]));
  });
});
