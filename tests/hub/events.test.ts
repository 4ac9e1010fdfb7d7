import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { get } from "node:http";
import { get as getSecurely } from "node:https";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { findProgram, lacks } from "../support/programs.ts";
import { scratchFolder, writeFiles } from "../support/scratch.ts";
import { type Client, eventually, invite, serve } from "./hub.ts";

/** The stream's own text, as any SSE client would get it. */
async function rawStream({ hub }: Client, headers = {}, reads = true) {
  const request = get(`${hub.address}api/events`, { headers: { authorization: `Bearer ${hub.token}`, ...headers } });
  onTestFinished(() => void request.destroy());
  const [response] = await once(
    request.on("error", () => {}),
    "response",
  );
  const stream = {
    response,
    text: "",
    close: () => request.destroy(),
    lastId: () => [...stream.text.matchAll(/^id: (.*)$/gm)].at(-1)[1],
  };
  response.on("error", () => {});
  if (reads) response.on("data", (piece) => Object.assign(stream, { text: stream.text + piece }));
  return stream;
}

const metric = async ({ hub }: Client, name: string) => {
  const text = await (
    await fetch(`${hub.address}api/metrics`, { headers: { authorization: `Bearer ${hub.token}` } })
  ).text();
  return Number(new RegExp(`^bothy_${name} (.*)$`, "m").exec(text)[1]);
};

test("a client that reconnects gets what it missed, once, and is told when that cannot be done", async () => {
  const hub = await serve({ settings: { hub: { heartbeatSeconds: 0.05 } } });
  const { operator } = hub;
  const first = await rawStream(operator);
  await operator.write("seen.txt", "1");
  await eventually(() => first.text).toMatch(/^retry: 5000\n\n.*"hello".*seen\.txt.*\n: heartbeat\n/s);
  expect(first.response.headers["content-type"]).toBe("text/event-stream");
  const room = await hub.room();
  await room.write("marker.txt", "1");
  await eventually(() => first.text).toContain("marker.txt");
  first.close();

  await room.write("missed.txt", "2");
  writeFileSync(join(hub.bothy.folder, "outside.txt"), "3");
  const second = await rawStream(operator, { "last-event-id": first.lastId() });
  await eventually(() => second.text).toMatch(/missed\.txt.*outside\.txt/s);
  expect(second.text).not.toContain("marker.txt");

  const elsewhere = await rawStream(await invite(await hub.room("Other"), "Out"), { "last-event-id": first.lastId() });
  await eventually(() => elsewhere.text).toContain("heartbeat");
  expect(elsewhere.text).not.toContain(".txt");
  const lost = await rawStream(operator, { "last-event-id": "of another life" });
  await eventually(() => lost.text).toContain('"reset"');
  expect(hub.said().trim().split("\n")).toHaveLength(1);
});

test("streams end at their maximum age, and the client goes on without a gap", async () => {
  const room = await (await serve({ settings: { hub: { streamMaxAgeSeconds: 0.15 } } })).room();
  const events = await room.listen();
  const written: string[] = [];
  while (events.of("hello").length < 4) await room.write(`${written.push(String(written.length)) - 1}`, "x");
  await eventually(() => events.of("changed").flatMap(({ paths }) => paths)).toEqual(written);
});

test("the 201st stream gets 503 and none is evicted, until the setting is raised", async () => {
  const hub = await serve();
  const streams = await Promise.all(Array.from({ length: 200 }, () => rawStream(hub.operator)));
  const { response } = await rawStream(hub.operator);
  expect([response.statusCode, response.headers["retry-after"]]).toEqual([503, "5"]);
  await hub.operator.write("still.txt", "here");
  await eventually(() => streams.every(({ text }) => text.includes("still.txt"))).toBe(true);
  streams[0].close();
  await eventually(async () => (await rawStream(hub.operator)).response.statusCode).toBe(200);
  writeFiles(hub.bothy.home, { "settings.json": '{"hub": {"maxStreams": 201}}' });
  await eventually(async () => (await rawStream(hub.operator)).response.statusCode).toBe(200);
  expect(await hub.stop()).toBe(0);
});

test("a client that reads nothing is cut, and holds up nobody", async () => {
  const hub = await serve({ settings: { hub: { maxQueuedBytes: 500_000 } } });
  const room = await hub.room();
  const [, events] = [await rawStream(room, {}, false), await room.listen()];
  let count = 0;
  while ((await metric(room, "slow_clients_total")) === 0) {
    expect(count).toBeLessThan(2000);
    await room.engine("files.save", `f${++count}`, String(count).padEnd(60_000), undefined, "Fill");
  }
  await eventually(() => events.of("changed").flatMap(({ paths }) => paths).length).toBe(count);
  expect([await metric(room, "streams"), events.of("hello").length]).toEqual([1, 1]);
});

test("a client that does not read its large answers gets no more of them", async () => {
  const { operator, address } = await serve({
    files: { large: Buffer.alloc(30_000_000) },
    settings: { hub: { maxBodyBytes: 1_000_000 } },
  });
  const init = { method: "POST", body: '{"args": ["large"]}', headers: { authorization: `Bearer ${operator.token}` } };
  const unread = await fetch(`${address}api/workspaces/${operator.workspace}/engine/files.bytes`, init);
  await expect(operator.engine("files.bytes", "large")).rejects.toMatchObject({ code: "too-fast" });
  expect(await operator.engine("files.list", "")).toHaveLength(1);
  await unread.body.cancel();
  await eventually(() => operator.engine("files.bytes", "large").then(({ length }) => length, String)).toBe(30_000_000);
});

test.skipIf(lacks(findProgram("openssl"), "openssl"))(
  "with a certificate it serves HTTPS and prints a QR code",
  async () => {
    const [cert, key] = ["cert.pem", "key.pem"].map((name) => join(scratchFolder(), name));
    const subject = ["-subj", "/CN=hub", "-addext", "subjectAltName=IP:127.0.0.1"];
    execFileSync(
      "openssl",
      [
        "req",
        "-x509",
        "-newkey",
        "ec",
        "-pkeyopt",
        "ec_paramgen_curve:P-256",
        "-nodes",
        "-out",
        cert,
        "-keyout",
        key,
        ...subject,
      ],
      { stdio: "ignore" },
    );
    const hub = await serve({ flags: ["--cert", cert, "--key", key] });
    const [response] = await once(
      getSecurely(`${hub.address}api/health`, { ca: readFileSync(cert), agent: false }),
      "response",
    );
    expect(response.resume().statusCode).toBe(200);
    await eventually(hub.said).toMatch(/([█▀▄ ]{30,}\n){15}/);
    expect((await hub.bothy.run(["serve", "--cert", key, "--key", key])).stderr).toMatch(/cannot be used/);
  },
);
