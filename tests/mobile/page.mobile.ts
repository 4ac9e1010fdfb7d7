// The channel's values and guards, and what the page offers besides runs.

import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { readFrame, writeFrame } from "../../mobile-bridge/channel/frames.ts";
import { Peer } from "../../mobile-bridge/channel/peer.ts";
import { CHUNK_BYTES } from "../../mobile-bridge/channel/values.ts";
import { listen } from "../support/listen.ts";
import { eventually, KEY, startPhone } from "./running.ts";
import { WEB_VIEWS } from "./web-views.ts";

test("any plain value crosses the channel unchanged, in frames of bounded size", async () => {
  let longest = 0;
  const to = (peer: () => Peer) => (text: string) => {
    longest = Math.max(longest, text.length);
    peer().receive(readFrame("t", text));
  };
  const far: Peer = new Peer(
    "t",
    "app",
    to(() => near),
    (_, { value }) => value,
  );
  const near: Peer = new Peer(
    "t",
    "app",
    to(() => far),
    () => {},
  );
  const key = fc.oneof(fc.string(), fc.constantFrom("$bytes", "$$bytes", "$undefined", "$number", "$", "__proto__"));
  const values = [
    fc.string({ unit: "binary" }),
    fc.double().filter((n) => !Object.is(n, -0)),
    fc.uint8Array(),
    fc.constantFrom(null, true),
  ];
  await fc.assert(
    fc.asyncProperty(fc.anything({ key, values }), async (value) => {
      expect(await near.call("echo", { value: [value, undefined] })).toEqual([value, undefined]);
    }),
    { seed: 11, numRuns: 300 },
  );
  const large = [CHUNK_BYTES, 1, 3 * CHUNK_BYTES + 1].map((length) => new Uint8Array(length).map((_, at) => at % 251));
  const echoed = (await near.call("echo", { value: large })) as Uint8Array[];
  expect(echoed.map((bytes, at) => Buffer.compare(bytes, large[at]))).toEqual([0, 0, 0]);
  expect(longest).toBeLessThan(1.4 * CHUNK_BYTES);
  expect(await near.call("echo", { value: "half \ud83d" })).toBe("half \ufffd");
  await expect(near.call("echo", { value: new Map() })).rejects.toMatchObject({ code: "bad-value" });
});

describe.skipIf(WEB_VIEWS.Chromium.isLacking())("the page", () => {
  const { open } = WEB_VIEWS.Chromium;

  test("answers only calls of methods, from the holder of its token", async () => {
    const { engine, view, taps } = await startPhone(open);
    const frames: object[] = [];
    taps.add((frame) => frames.push(JSON.parse(frame)));
    await engine.files.list("");
    const { token } = frames[0];
    const send = (id: number, message: object, as = token) =>
      view.post(writeFrame(as, "app", { kind: "call", id, method: "engine", params: { workspace: "main", message } }));
    const call = (...path: string[]) => ({ type: "APPLY", path, argumentList: [] });
    send(9000, call("isBusy"), "guess");
    send(9001, { type: "SET", path: ["files"], value: { type: "RAW", value: 1 } });
    send(9002, call("isBusy", "constructor"));
    send(9003, call("files", "nothing"));
    send(9004, call("isBusy"));
    const answers = () => frames.filter(({ id, kind }) => id >= 9000 && kind !== "call").sort((a, b) => a.id - b.id);
    await eventually(() => answers().map(({ id, code }) => [id, code])).toEqual([
      [9001, "bad-call"],
      [9002, "bad-call"],
      [9003, "bad-call"],
      [9004, undefined],
    ]);
    await expect(engine.settings.setKey({ model: "openai/x" }, KEY)).rejects.toMatchObject({ code: "model-key" });
  });

  test("keeps workspaces apart, and forgets one that is deleted", async () => {
    const { bridge, engine, device } = await startPhone(open);
    await device.putWorkspace({ id: "other", name: "Другой" });
    await bridge.engine("other").files.save("a.txt", "a", undefined, "Make it");
    expect(await engine.files.list("")).toEqual([]);
    expect((await device.workspaces()).map(({ name }) => name)).toEqual(["main", "Другой"]);
    await device.deleteWorkspace("other");
    expect([(await device.workspaces()).length, await bridge.engine("other").history.log(5)]).toEqual([1, []]);
    await expect(bridge.engine("../x").files.list("")).rejects.toMatchObject({ code: "usage" });
    await expect(engine.environments.remove("python")).rejects.toThrow(/part of the app/);
    expect((await engine.machine.selfTest()).checks.map(({ failure }) => failure)).toEqual(Array(6).fill(undefined));
  });

  test("lets a command reach a host through native sockets, once the person allows it", async () => {
    const { url } = await listen((_, response) => response.end("from outside"));
    const { engine, useModel, ended, journal } = await startPhone(open);
    const command = `python3 -c 'import urllib.request as r; print(r.urlopen("${url.replace("127.0.0.1", "localhost")}").read())'`;
    await useModel([{ calls: [["run_command", { command }]] }, { text: "Done." }]);
    await engine.runs.grant("r1", { kind: "local", name: `localhost:${new URL(url).port}` });
    await engine.runs.send("r1", { id: "m1", text: "Fetch it" });
    await ended("r1");
    expect((await journal("r1")).find(({ type }) => type === "result")?.text).toContain("from outside");
  });

  test("gives the agent's apt the mirror that the person has set", async () => {
    const { url } = await listen((_, response) => response.end());
    const { engine, useModel, ended, journal } = await startPhone(open);
    await useModel([{ calls: [["run_command", { command: "cat /etc/apt/sources.list" }]] }, { text: "Done." }]);
    await engine.settings.change({ mirrors: { apt: `${url}/debian` } });
    await engine.runs.grant("r1", { kind: "local", name: new URL(url).host });
    await engine.runs.send("r1", { id: "m1", text: "Where does apt look?" });
    await ended("r1");
    expect((await journal("r1")).find(({ type }) => type === "result")?.text).toContain(`deb ${url}/debian`);
  });

  test("draws Bothy's own screens over the same engine, and moves to another workspace's", async () => {
    const { engine, device, view } = await startPhone(open);
    await engine.files.save("plan.md", "# The stepping stones\n", undefined, "Make it");
    await engine.files.save("costs.csv", "what,cost\ntea,143\n", undefined, "Make it");
    await device.showScreens("main");
    const page = view.page();
    await page.getByRole("button", { name: "plan.md" }).click();
    await page.getByRole("heading", { name: "The stepping stones" }).waitFor();
    await engine.files.save("plan.md", "# The ford\n", "# The stepping stones\n", "Change it");
    await page.getByRole("heading", { name: "The ford" }).waitFor();
    await page.getByRole("button", { name: "Files", exact: true }).click();
    await page.getByRole("treeitem", { name: "costs.csv" }).click();
    await page.getByText("143").first().waitFor();

    await device.showScreens("other");
    await view.page().getByRole("heading", { name: "other" }).waitFor();
  });

  test("signs in to a Git remote with a token that it never has, and refuses SSH", async () => {
    const { engine, device, native } = await startPhone(open);
    const heard: unknown[] = [];
    const { url } = await listen(({ headers }, response) => {
      heard.push(headers.authorization);
      response.writeHead(headers.authorization ? 404 : 401).end();
    });
    native.will({ type: KEY });
    await device.enterGitToken(`${url}/a.git`);
    await expect(engine.git.clone(`${url}/a.git`)).rejects.toThrow(/no such repository/);
    expect(heard).toEqual([undefined, `Basic ${btoa(`x-access-token:${KEY}`)}`]);
    await expect(engine.git.clone(`ssh://git@${new URL(url).host}/a.git`)).rejects.toThrow(/cannot use Git over SSH/);
  });
});
