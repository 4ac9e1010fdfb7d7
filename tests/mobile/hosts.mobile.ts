// What every native host must do, asked over the channel: the transcripts, the store's contract, and flow control.

import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:net";
import { runInNewContext } from "node:vm";
import { describe, expect, onTestFinished, test } from "vitest";
import { CAPABILITIES, type Native } from "../../mobile-bridge/channel/capabilities.ts";
import { readFrame, writeFrame } from "../../mobile-bridge/channel/frames.ts";
import { Peer } from "../../mobile-bridge/channel/peer.ts";
import { nativeFetch } from "../../mobile-bridge/page/fetch.ts";
import { nativeStore } from "../../mobile-bridge/page/store.ts";
import { chunksOf } from "../../mobile-bridge/page/streams.ts";
import { httpBackend, TOKEN, upstream } from "../git/remotes.ts";
import { storeContract } from "../store/contract.ts";
import { deadAddress, listen } from "../support/listen.ts";
import { scratchFolder } from "../support/scratch.ts";
import { killedRun } from "./killed-run.ts";
import { androidCompiler, flagsToTrust, kotlinHosts } from "./kotlin.ts";
import type { OpenNative } from "./native.ts";
import { nodeHost } from "./node-host.ts";
import { eventually, KEY, startPhone } from "./running.ts";
import transcripts from "./transcripts.json";
import { WEB_VIEWS } from "./web-views.ts";

const [kotlinHost, compileAndroid] = [await kotlinHosts(), await androidCompiler()];
const TYPED_KEY = "dummy-key-12345";
const pause = (ms: number) => new Promise((resume) => setTimeout(resume, ms));

async function connect(open: OpenNative) {
  const folder = scratchFolder({ "picked.txt": "picked" });
  const side = await open(folder);
  onTestFinished(side.close);
  const { token } = await side.load();
  const peer = new Peer(token, "native", side.receive, () => {});
  const frames: string[] = [];
  side.onFrame = (text) => {
    frames.push(text);
    const frame = readFrame(token, text);
    if (frame) peer.receive(frame);
  };
  const native: Native = async (name, params, signal) =>
    CAPABILITIES[name][1].parse(await peer.call(name, params, signal));
  return { folder, side, token, frames, native };
}

const service = () =>
  listen((request, response) => {
    const { authorization, "x-api-key": bare } = request.headers;
    const whose = authorization === `Bearer ${TYPED_KEY}` ? "bearer" : bare === TYPED_KEY ? "x-api-key" : "nobody";
    if (request.url === "/whose") response.end(whose);
    else if (request.url === "/refuse")
      response.writeHead(403, { "x-got": authorization }).end(`Bad key: ${authorization}`);
    else if (request.url === "/moved") response.writeHead(302, { location: "/whose" }).end();
    else request.pipe(response);
  });

/** In a transcript `{name}` stands for one of these, and `{stream}` for the stream that was last opened. */
async function surroundings() {
  const echo = createServer({ allowHalfOpen: true }, (socket) => socket.on("error", () => {}).pipe(socket));
  await once(echo.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void echo.close());
  const dead = await deadAddress();
  const [own, other] = [await service(), await service()];
  return {
    service: own.url,
    other: other.url,
    dead,
    deadPort: Number(new URL(dead).port),
    echoPort: echo.address().port,
  };
}

async function play(open: OpenNative, steps: object[]) {
  const { folder, side, token, frames, native } = await connect(open);
  const names = { ...(await surroundings()), folder, stream: "" };
  const filled = (step: unknown) =>
    JSON.parse(
      JSON.stringify(step)
        .replace(/"\{(\w+Port)\}"/g, (_, name) => names[name])
        .replace(/\{(\w+)\}/g, (_, name) => names[name]),
    );
  for (const [index, written] of steps.entries()) {
    const step = filled(written);
    if (step.person) side.will(step.person);
    else if (step.shown) expect(side.shown).toEqual(step.shown);
    else if (step.file) expect(existsSync(step.file) ? readFileSync(step.file, "utf8") : null).toBe(step.text);
    else if (step.read) {
      const chunks = [];
      for await (const chunk of chunksOf(native, step.read)) chunks.push(chunk);
      expect(Buffer.concat(chunks).toString()).toBe(step.text);
    } else {
      const id = 1000 + index;
      side.receive(writeFrame(token, "native", { kind: "call", id, method: step.call, params: step.params }));
      const answer = () => frames.map((text) => readFrame(token, text)).find((frame) => frame?.id === id);
      await eventually(answer).toBeDefined();
      const { kind, code, result = null } = answer();
      names.stream = (result?.[0] ?? result)?.stream ?? names.stream;
      if (step.fails) expect(step.fails === true ? kind === "fail" : code, step.call).toBe(step.fails);
      else if (step.status) expect(result?.status, JSON.stringify(answer())).toBe(step.status);
      else expect([kind, result], step.call).toEqual(["reply", filled(written).result]);
    }
  }
  expect(frames.filter((frame) => frame.includes(TYPED_KEY) || frame.includes(folder))).toEqual([]);
}

for (const [name, open] of Object.entries({ Kotlin: kotlinHost, Node: nodeHost })) {
  describe.skipIf(!open)(`the ${name} host`, () => {
    test.for(Object.entries(transcripts))("transcript: $0", ([, steps]) => play(open, steps));

    test.for(Object.entries(storeContract))("store: $0", async ([, check]) => {
      const { native } = await connect(open);
      await check(async () => nativeStore(native, "contract"));
    });

    test("ignores a frame with another token or version, and what is no frame", async () => {
      const { side, token, native } = await connect(open);
      const params = { space: "a", rows: [["k", { $bytes: "" }]], expected: [], relaxed: true };
      const frame = writeFrame(token, "native", { kind: "call", id: 99, method: "store.write", params });
      for (const bad of [
        frame.replace(token, "guess"),
        frame.replace('"v":1', '"v":2'),
        frame.slice(0, -9),
        "null",
        "[]",
      ]) {
        side.receive(bad);
      }
      expect(await native("store.has", { space: "a", keys: ["k"] })).toEqual([false]);
      side.receive(frame);
      expect(await native("store.has", { space: "a", keys: ["k"] })).toEqual([true]);
    });

    test("blots a key out of an answer, wherever that is cut, and leaves a stand-in alone", async () => {
      const { side, native } = await connect(open);
      const { url } = await listen(async ({ headers }, response) => {
        const key = headers["x-api-key"] as string;
        for (const piece of [`é ${key.slice(0, 5)}`, `${key.slice(5)} ${key}`, ` ${key.slice(0, 3)}`]) {
          response.write(piece);
          await pause(30);
        }
        response.end();
      });
      const slot = `custom/${url}`;
      const answerWith = async (key: string) => {
        side.will({ type: key });
        await native("secret.enter", { slot });
        return (await nativeFetch(native, { slot, header: "x-api-key" })(url)).text();
      };
      expect(await answerWith(KEY)).toBe("é [key] [key] dum");
      expect(await answerWith("lm-studio")).toBe("é lm-studio lm-studio lm-");
    });

    test("carries thousands of small values in a few frames", async () => {
      const { native, frames } = await connect(open);
      const store = nativeStore(native, "many");
      const rows = Array.from({ length: 5000 }, (_, at) => [`k${10_000 + at}`, new Uint8Array(at % 400).fill(at)]);
      await store.write(rows);
      const inHex = (all) => all.map(([key, value]) => [key, Buffer.from(value).toString("hex")]);
      expect(inHex(await store.scan({ prefix: "k" }))).toEqual(inHex(rows));
      expect(frames.length).toBeLessThan(10);
    });

    test("holds a sender back until the page reads, and hangs up on a cancel or a new page", async () => {
      const { side, native } = await connect(open);
      let [sentBytes, arrivals, hangUps] = [0, 0, 0];
      const { url } = await listen(async (request, response) => {
        arrivals++;
        response.on("close", () => hangUps++);
        while (request.url === "/flood" && !response.destroyed) {
          await new Promise((taken) => response.write(Buffer.alloc(2 ** 20), taken));
          sentBytes += 2 ** 20;
        }
      });
      const reader = (await nativeFetch(native)(`${url}/flood`)).body.getReader();
      await pause(1000);
      const heldAt = sentBytes;
      expect(heldAt).toBeLessThan(32 * 2 ** 20);
      while (sentBytes === heldAt) await reader.read();

      const canceller = new AbortController();
      const silent = nativeFetch(native)(`${url}/silent`, { signal: canceller.signal });
      await eventually(() => arrivals).toBe(2);
      canceller.abort();
      await expect(silent).rejects.toMatchObject({ name: "AbortError" });
      await eventually(() => hangUps).toBe(1);
      await side.load();
      await eventually(() => hangUps).toBe(2);
    });
  });
}

describe.skipIf(!kotlinHost || WEB_VIEWS.Chromium.isLacking())("the Kotlin host under the real page", () => {
  test("completes a task that runs Python, though the page is killed twice", async () => {
    await killedRun(await startPhone(WEB_VIEWS.Chromium.open, kotlinHost));
  });

  test("writes a script that gives the page exactly the frame", async () => {
    const jvm = kotlinHost(scratchFolder());
    onTestFinished(jvm.close);
    const frame = JSON.stringify({ text: "');throw 1//\\' \"\n\u2028 é 😀" });
    jvm.order("delivery", frame);
    const [script] = await once(jvm.said, "script");
    expect(runInNewContext(script, { window: { token: (given: string) => given } })).toBe(frame);
  });

  test("clones from a private remote over HTTPS and pushes to it, with a token that the page never has", async () => {
    const remote = upstream({ "a.txt": "one\n", "large.bin": randomBytes(2e6) });
    const { address, certificate } = await httpBackend(remote.root, { isPrivate: true, tls: true });
    const doubting = await startPhone(WEB_VIEWS.Chromium.open, kotlinHost);
    await expect(doubting.engine.git.clone(address)).rejects.toMatchObject({ code: "git-unreachable" });
    await doubting.close();

    const trusting = (folder: string) => kotlinHost(folder, flagsToTrust(certificate));
    const { engine, device, native, taps } = await startPhone(WEB_VIEWS.Chromium.open, trusting);
    const leaks: string[] = [];
    taps.add((frame) => frame.includes(TOKEN) && leaks.push(frame));
    await expect(engine.git.clone(address)).rejects.toMatchObject({ code: "git-sign-in" });
    native.will({ type: TOKEN });
    await device.enterGitToken(address);
    await engine.git.clone(address);
    await engine.files.save("a.txt", "two\n", "one\n", "Change it");
    await engine.git.setIdentity({ name: "Ann", email: "ann@example.com" });
    await engine.git.stage(["a.txt"]);
    await engine.git.commit("From a phone");
    await engine.git.push();
    expect(remote.bare.git("show", "main:a.txt")).toBe("two");
    remote.bare.expectSound();
    expect(leaks).toEqual([]);
  });

  test("calls the engine itself, as an app without React Native does", async () => {
    const folder = scratchFolder();
    const jvm = kotlinHost(folder);
    onTestFinished(jvm.close);
    const view = await WEB_VIEWS.Chromium.open(folder, jvm.receive, () => jvm.order("start", ""));
    onTestFinished(view.close);
    jvm.onFrame = view.post;
    const events: string[] = [];
    jvm.said.on("show", (html) => view.load(JSON.parse(html))).on("event", (type) => events.push(type));
    const call = async (...given: unknown[]) => {
      jvm.order("call", JSON.stringify(given));
      return JSON.parse((await once(jvm.said, "answer"))[0]);
    };
    jvm.order("start", "");
    expect(await call("notes", "files.save", "a.txt", "é", null, "Make it")).toEqual({ value: { outcome: "saved" } });
    view.kill();
    await once(jvm.said, "show");
    expect(await call("notes", "files.open", "a.txt")).toEqual({ value: { kind: "text", text: "é" } });
    expect(await call(null, "workspaces")).toEqual({ value: [{ id: "notes", name: "notes" }] });
    expect(await call("notes", "files.create", "a.txt", "file", "Again")).toEqual({ error: "a.txt already exists." });
    expect(events).toContain("changed");

    jvm.shown.length = 0;
    jvm.order("stop", "");
    expect(await call("notes", "files.list", "")).toEqual({ error: "Stopped." });
    await eventually(() => jvm.shown).toEqual([{ method: "work.show", runs: [], isPaused: false }]);
  });
});

test.skipIf(!compileAndroid)(
  "the Android half compiles against Android 15 and React Native, with no warning",
  async () => {
    const classes = await compileAndroid();
    const manifest = readFileSync("mobile-bridge/android/src/main/AndroidManifest.xml", "utf8");
    const named = [...manifest.match(/dev\.bothy[\w.]+/g), "dev.bothy.android.Bothy", "dev.bothy.react.BothyPackage"];
    expect(classes).toEqual(expect.arrayContaining(named.map((name) => `${name.replaceAll(".", "/")}.class`)));
  },
);
