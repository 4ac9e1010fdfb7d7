// A browser guest's connections, through the hub's relay, to servers that the test runs.

import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { describe, expect, onTestFinished, test } from "vitest";
import { relayNetwork } from "../../worker/sync/relay.ts";
import { drive } from "../app/drive.ts";
import { newContext, SLOWLY } from "../app/page.ts";
import { lacksChromium } from "../support/chromium.ts";
import { preparedEnvironments } from "../support/environments.ts";
import { listen } from "../support/listen.ts";
import { type Client, invite, openSocket, serve } from "./hub.ts";

const environments = await preparedEnvironments();

async function echoServer() {
  const served = { port: 0, connections: 0 };
  const server = createServer(
    { allowHalfOpen: true },
    (socket) => ++served.connections && socket.on("error", () => {}).pipe(socket),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return Object.assign(served, { port: (server.address() as AddressInfo).port });
}

test("the relay carries what the operator allows, for editors only, until they are removed", async () => {
  const [allowed, other] = [await echoServer(), await echoServer()];
  const owner = await (await serve({ flags: ["--allow-local", `localhost:${allowed.port}`] })).room();
  const [ann, viewer] = [await invite(owner, "Ann"), await invite(owner, "Vi", "viewer")];
  const dial = async ({ hub: { address, token }, workspace }: Client, port: number) => {
    const network = relayNetwork({ address, token, workspace }, openSocket);
    return network.dial((await network.resolve("localhost"))[0], port, new AbortController().signal);
  };

  const [connection, sent, echoed] = [await dial(ann, allowed.port), randomBytes(6_000_000), []];
  const writing = (async () => {
    for (let at = 0; at < sent.length; at += 65_536) await connection.write(sent.subarray(at, at + 65_536));
    connection.end();
  })();
  for (let bytes = await connection.read(); bytes; bytes = await connection.read()) echoed.push(bytes);
  await writing;
  expect(Buffer.concat(echoed).equals(sent)).toBe(true);

  await expect(dial(ann, other.port)).rejects.toMatchObject({ code: "host-refused" });
  await expect(dial(viewer, allowed.port)).rejects.toThrow();
  await expect(dial(await (await serve()).room(), allowed.port)).rejects.toMatchObject({ code: "host-refused" });
  expect([allowed.connections, other.connections]).toEqual([1, 0]);
  const cut = expect((await dial(ann, allowed.port)).read()).rejects.toMatchObject({ code: "ECONNRESET" });
  await owner.call("DELETE ./members/:person", { person: ann.person });
  await cut;
});

describe.skipIf(lacksChromium() || environments.isLacking)("terminals", SLOWLY, () => {
  test("a room's runs in the browser on the hub's environments and relay, and a folder's runs on the hub", async () => {
    const { url } = await listen((_, response) => response.end("through the relay\n"));
    const { port } = new URL(url);
    const hub = await serve({ flags: ["--allow-local", `127.0.0.1:${port}`], env: environments.variables });
    const room = await hub.room();
    const context = await newContext();
    for (const client of [room, hub.operator]) {
      const app = drive(await context.newPage());
      await app.page.goto(`${hub.address}#workspace=${client.workspace}&token=${client.token}`);
      await app.command("Show or hide the terminal");
      const request = `exec 3<>/dev/tcp/127.0.0.1/${port}; printf 'GET / HTTP/1.0\\r\\n\\r\\n' >&3; tail -1 <&3 | tee got.txt`;
      await app.shell(request, /through the relay/);
      await expect.poll(() => client.read("got.txt"), { timeout: 30_000 }).toBe("through the relay\n");
      await app.page.close();
    }
  });
});
