// Who may do what. The routes come from the hub's own document, so a new one is tried too.

import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { WebSocket } from "ws";
import { HubSocket } from "../../worker/sync/socket.ts";
import { clientOf, eventually, invite, openSocket, serve } from "./hub.ts";

/** Written out here, so that loosening a route's need fails this test. */
// Those that are open take a code or a secret of their own.
const OPEN = ["GET /api/health", "POST /api/invitation", "POST /api/join", "POST /api/crew/agent"];
const OF_ANY_PERSON = /^\w+ \/api\/(me|devices(\/\{id\})?|recovery-code|openapi\.json|command|events)$/;
const OF_A_VIEWER = new RegExp(
  `^(GET .*/(room|channel|notices|presence)|POST .*/(pull|download|leave|channel|notices/\\w+|presence|activity|engine/(${[
    "files\\.(list|open|bytes|trash)",
    "sheets\\.(open|cells|edge|totals|find|choices|fittedWidth|copy|origin|activity)",
    "search\\.\\w+|transfers\\.zip|history\\.(log|diff)|review\\.(list|show|count)|settings\\.(read|hasKey)",
    "runs\\.(list|working|questions|attachment|policy|read|export|choices)",
  ].join("|")})))$`,
);

test("every route refuses a stranger, a viewer and a member of another room what is not theirs", async () => {
  const hub = await serve({ files: { "private.txt": "the operator's" } });
  const [owner, other] = [await hub.room(), await hub.room("Other")];
  await owner.write("plan.txt", "the room's");
  const viewer = await invite(owner, "Vi", "viewer");
  const outsider = await invite(other, "Out", "owner");
  const editor = await invite(owner, "Ed");
  const { paths, components } = await owner.call("GET /api/openapi.json");
  const routes = Object.entries(paths).flatMap(([path, methods]) =>
    Object.keys(methods).map((method) => `${method.toUpperCase()} ${path}`),
  );
  expect(routes.length).toBeGreaterThan(100);

  // The body is never right, so whoever is let in gets 400 and changes nothing.
  const statusOf = async (route: string, token: string | undefined, workspace = owner.workspace) => {
    const [method, path] = route.split(" ");
    const url = new URL(`${path.replace("{workspace}", workspace).replace(/\{\w+\}/g, "x")}?wrong=1`, hub.address);
    if (path === "/api/events") url.searchParams.set("workspace", workspace);
    const headers = token ? { authorization: `Bearer ${token}` } : {};
    const response = await fetch(url, { method, headers, body: method === "GET" ? undefined : '{"wrong": 1}' });
    const described = paths[path][method.toLowerCase()].responses[response.status];
    const { content, headers: promised = {} } = response.ok ? described : components.responses[response.status];
    const { schema } = content[response.headers.get("content-type")];
    expect(described, route).toBeDefined();
    for (const name of Object.keys(promised)) expect(response.headers.has(name), route).toBe(true);
    if (response.ok) await response.body.cancel();
    else expect(schema.properties.code.enum, route).toContain((await response.json()).code);
    return response.status;
  };
  for (const route of routes) {
    const isEvents = route.endsWith("/events");
    const isPersonal = OPEN.includes(route) || OF_ANY_PERSON.test(route) || route === "POST /api/rooms";
    const expected = {
      stranger: OPEN.includes(route) ? 400 : 401,
      guesser: OPEN.includes(route) ? 400 : 401,
      outsider: isPersonal && !isEvents ? 400 : 403,
      viewer: isEvents ? 200 : isPersonal || OF_A_VIEWER.test(route) ? 400 : 403,
      editorInFolder: isPersonal && !isEvents ? 400 : 403,
      operator: isEvents ? 200 : 400,
    };
    const found = {
      stranger: await statusOf(route, undefined),
      guesser: await statusOf(route, "0".repeat(48)),
      outsider: await statusOf(route, outsider.token),
      viewer: await statusOf(route, viewer.token),
      editorInFolder: await statusOf(route, editor.token, hub.operator.workspace),
      operator: await statusOf(route, owner.token),
    };
    expect(found, route).toEqual(expected);
  }

  // The same checks stand behind the socket.
  const socket = new HubSocket(outsider.hub, openSocket, { onEvent: () => {} });
  onTestFinished(() => socket.close());
  await eventually(() => socket.isOpen).toBe(true);
  for (const route of routes.filter((each) => each.includes("{workspace}"))) {
    const asked = socket.call(route.replace(/\{(\w+)\}/g, ":$1"), { workspace: owner.workspace });
    await expect(asked, route).rejects.toMatchObject({ code: "not-allowed" });
  }
  for (const name of ["terminals.open", "settings.change", "runs.trust"])
    await expect(editor.engine(name)).rejects.toMatchObject({ code: "not-allowed" });
  await expect(editor.call("POST ./invitations")).rejects.toMatchObject({ code: "not-allowed" });
  await expect(editor.call("POST /api/rooms", { name: "Mine" })).rejects.toMatchObject({ code: "not-allowed" });
  await expect(owner.engine("files.constructor")).rejects.toMatchObject({ code: "no-route" });
  expect(await viewer.read("plan.txt")).toBe("the room's");
});

test("Host and Origin are checked, on WebSockets too, and tokens are stored hashed", async () => {
  const hub = await serve({ flags: ["--origin", "https://bothy.example"] });
  const { port, operator } = hub;
  const authorization = `Bearer ${operator.token}`;
  const statusOf = async (headers: object, path = "/api/me") => {
    const [response] = await once(
      request({ host: "127.0.0.1", port, path, headers: { authorization, ...headers } }).end(),
      "response",
    );
    response.resume();
    return response.statusCode;
  };
  const socketStatus = (headers: object) =>
    new Promise((resolve) => {
      const socket = new WebSocket(`ws://127.0.0.1:${port}/api/socket`, { headers: { authorization, ...headers } });
      socket.on("error", () => {}).on("unexpected-response", (_, { statusCode }) => resolve(statusCode));
      socket.on("open", () => resolve(200)).on("open", () => socket.close());
    });
  const cases: [object, number][] = [
    [{}, 200],
    [{ origin: `http://127.0.0.1:${port}` }, 200],
    [{ host: "bothy.example", origin: "https://bothy.example" }, 200],
    [{ host: `rebound.example:${port}` }, 403],
    [{ origin: "https://elsewhere.example" }, 403],
    [{ origin: "http://127.0.0.1:1" }, 403],
    [{ origin: "null" }, 403],
    [{ authorization: "" }, 401],
  ];
  for (const [headers, status] of cases)
    expect([await statusOf(headers), await socketStatus(headers)], JSON.stringify(headers)).toEqual([status, status]);
  expect(await statusOf({ host: "rebound.example" }, "/")).toBe(403);

  const owner = await operator.at(`http://127.0.0.1:${port}/`);
  const room = owner.in((await owner.call("POST /api/rooms", { name: "R" })).id);
  const [{ token, recoveryCode }, { code }] = [await invite(room, "Ann"), await room.call("POST ./invitations")];
  const folder = join(hub.bothy.home, "hub");
  const stored = readdirSync(folder)
    .map((name) => readFileSync(join(folder, name), "latin1"))
    .join();
  expect(stored).toContain("Ann");
  for (const secret of [operator.token, token, recoveryCode, code]) expect(stored).not.toContain(secret);
});

test("invitations expire and are used up, devices are added and recovered, and removal cuts a member off", async () => {
  const hub = await serve();
  const owner = await hub.room();
  const stranger = clientOf(hub.address, undefined, owner.workspace);
  const enter = async (code: string, name?: string) =>
    clientOf(hub.address, (await stranger.call("POST /api/join", { code, name })).token, owner.workspace);
  const brief = await owner.call("POST ./invitations", { seconds: 0.001 });
  const once = await owner.call("POST ./invitations");
  const ann = await invite(owner, "Ann");
  await expect(enter(brief.code, "Late")).rejects.toMatchObject({ code: "bad-invitation" });
  await expect(enter(once.code, "ANN")).rejects.toMatchObject({ code: "name-taken" });
  const tries = await Promise.allSettled([enter(once.code, "Ben"), enter(once.code, "Cy")]);
  expect(tries.map(({ status }) => status).sort()).toEqual(["fulfilled", "rejected"]);

  const phone = await enter((await ann.call("POST /api/devices")).code);
  await phone.write("a.txt", "from a phone");
  expect((await owner.engine("history.log", 1))[0].author).toEqual({ kind: "person", name: "Ann" });
  const lost = await phone.listen();
  const laptop = await enter(ann.recoveryCode);
  await eventually(() => lost.losses).toContain("unknown-token");
  await expect(ann.read("a.txt")).rejects.toMatchObject({ code: "unknown-token" });
  await expect(enter(ann.recoveryCode)).rejects.toMatchObject({ code: "bad-invitation" });

  await owner.call("POST ./members/:person", { person: ann.person, role: "viewer" });
  await expect(laptop.write("a.txt", "no")).rejects.toMatchObject({ code: "not-allowed" });
  const [events, spare] = [await laptop.listen(), await owner.call("POST ./invitations")];
  await owner.call("DELETE ./members/:person", { person: ann.person });
  await owner.write("after.txt", "not for Ann");
  await eventually(() => events.losses).toContain("not-allowed");
  expect(JSON.stringify(events)).not.toContain("after.txt");
  await expect(laptop.call("POST /api/join", { code: spare.code })).rejects.toMatchObject({ code: "bad-invitation" });
  await expect(invite(owner, "Ann")).rejects.toMatchObject({ code: "name-taken" });
  await expect(owner.call("POST ./leave")).rejects.toThrow("needs an owner");
});

test("a request whose body comes after its sender has lost the right is refused", async () => {
  const hub = await serve();
  const owner = await hub.room();
  const ann = await invite(owner, "Ann", "owner");
  const begin = async (path: string) => {
    const headers = { authorization: `Bearer ${ann.token}`, expect: "100-continue" };
    const held = request(new URL(path, hub.address), { method: "POST", headers });
    await once(held, "continue");
    await ann.call("GET ./room");
    return async (body: object) => (await once(held.end(JSON.stringify(body)), "response"))[0].resume().statusCode;
  };
  const room = `/api/workspaces/${owner.workspace}`;
  const promote = await begin(`${room}/members/${ann.person}`);
  const [pull, replaceCode] = [await begin(`${room}/pull`), await begin("/api/recovery-code")];
  await owner.call("POST ./members/:person", { person: ann.person, role: "viewer" });
  expect(await promote({ role: "owner" })).toBe(403);
  await owner.call("DELETE ./members/:person", { person: ann.person });
  expect(await pull({})).toBe(403);
  await clientOf(hub.address, undefined, "").call("POST /api/join", { code: ann.recoveryCode });
  expect(await replaceCode({})).toBe(401);
});

test("an invitation, or a link for another device, ends when the device that made it is signed out", async () => {
  const hub = await serve();
  const ann = await invite(await hub.room(), "Ann", "owner");
  const stranger = clientOf(hub.address, undefined, "");
  const offers = [await ann.call("POST /api/devices"), await ann.call("POST ./invitations")];
  await stranger.call("POST /api/join", { code: ann.recoveryCode });
  for (const { code } of offers)
    await expect(stranger.call("POST /api/join", { code, name: "Bo" })).rejects.toMatchObject({
      code: "bad-invitation",
    });
});

test("a stolen device cannot take an account by replacing its recovery code", async () => {
  const hub = await serve();
  const ann = await invite(await hub.room(), "Ann");
  const recover = async (code: string) => {
    const { token, recoveryCode } = await clientOf(hub.address, undefined, "").call("POST /api/join", { code });
    return { ...clientOf(hub.address, token, ""), recoveryCode };
  };
  const replace = async (client, current?: string) =>
    (await client.call("POST /api/recovery-code", { current })).recoveryCode;
  await expect(replace(ann, "a guess")).rejects.toThrow("not your recovery code");
  const thief = await recover(await replace(ann, await replace(ann)));
  const thiefsCode = await replace(thief);
  expect((await thief.call("GET /api/me")).formerCodeUntilMs).toBeGreaterThan(Date.now());

  const back = await recover(ann.recoveryCode);
  await expect(thief.call("GET /api/me")).rejects.toMatchObject({ code: "unknown-token" });
  // With proof, a code that has got out ends at once.
  const latest = await replace(back, back.recoveryCode);
  for (const code of [thiefsCode, thief.recoveryCode, ann.recoveryCode, back.recoveryCode])
    await expect(recover(code)).rejects.toMatchObject({ code: "bad-invitation" });
  expect((await (await recover(latest)).call("GET /api/me")).formerCodeUntilMs).toBeUndefined();
});

test("a member who returns has the name that their receipts have", async () => {
  const owner = await (await serve()).room();
  const ann = await invite(owner, "Ann");
  await ann.call("POST ./leave");
  await ann.call("POST /api/join", { code: (await owner.call("POST ./invitations")).code, name: "Anne" });
  expect((await ann.call("GET /api/me")).workspaces).toMatchObject([{ member: "Ann" }]);
  await expect(invite(owner, "Ann")).rejects.toMatchObject({ code: "name-taken" });
});

test("bodies that are too large, malformed or too many are refused", async () => {
  const { address, operator } = await serve({ settings: { hub: { maxBodyBytes: 1000, requestsPerSecond: 4 } } });
  const post = (body: string) =>
    fetch(`${address}api/workspaces/${operator.workspace}/engine/files.list`, {
      method: "POST",
      body,
      headers: { authorization: `Bearer ${operator.token}` },
    });
  const bodies = {
    413: JSON.stringify({ args: ["x".repeat(2000)] }),
    400: "{",
    200: '{"args": [""]}',
    422: '{"args": ["../x"]}',
  };
  for (const [status, body] of Object.entries(bodies)) expect((await post(body)).status).toBe(Number(status));
  for (const body of ["[]", "null", '{"args": [5]}', `{"args": ${"[".repeat(200)}${"]".repeat(200)}}`])
    expect((await post(body)).status).toBe(400);
  const flood = await Promise.all(Array.from({ length: 150 }, () => post(bodies[200])));
  expect(flood.find(({ status }) => status === 429)?.headers.get("retry-after")).toBe("5");
});

test("a recovery code that was replaced without proof ends after 30 days", async () => {
  let hub = await serve();
  const room = await hub.room();
  const [ann, ben] = [await invite(room, "Ann"), await invite(room, "Ben")];
  await ann.call("POST /api/recovery-code");
  const { recoveryCode: bensNew } = await ben.call("POST /api/recovery-code");
  const recover = (code: string) => clientOf(hub.address, undefined, "").call("POST /api/join", { code });
  const restartAfter = async (days: number) => {
    await hub.stop();
    const clock = `const{now}=Date;Date.now=()=>now()+${days * 86_400_000}`;
    hub = await serve({ bothy: hub.bothy, env: { NODE_OPTIONS: `--import=data:text/javascript,${clock}` } });
  };
  await restartAfter(29);
  expect(await recover(ann.recoveryCode)).toHaveProperty("token");
  await restartAfter(31);
  await expect(recover(ben.recoveryCode)).rejects.toMatchObject({ code: "bad-invitation" });
  expect(await recover(bensNew)).toHaveProperty("token");
});
