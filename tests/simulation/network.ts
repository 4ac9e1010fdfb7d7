// A hub and its replicas on a network that drops, repeats and reorders messages, while either side may also crash.
//
// A file is a few slots, each holding a token that is never used twice. Each edit notes the token that its author saw
// in the slot, so the hub's history alone shows whether anything was lost, landed twice or overwritten unseen.

import assert from "node:assert/strict";
import { KEY } from "../../worker/ledger/keys.ts";
import { ledgerFeed } from "../../worker/sync/ledger-feed.ts";
import type { News, Push, Upstream } from "../../worker/sync/protocol.ts";
import { Replica } from "../../worker/sync/replica.ts";
import { sourceFor } from "../../worker/sync/source.ts";
import { fromWire, toWire } from "../../worker/sync/wire.ts";
import { allProposals } from "../../worker/workspace/proposals.ts";
import { Workspace } from "../../worker/workspace/workspace.ts";
import { seeded } from "../support/random.ts";
import { contentsOf, decode, encode, save, write } from "../workspace/actors.ts";
import { FAULTS, Injected, isInjected, Machine } from "./machine.ts";

export const MISHAPS = ["request-lost", "answer-lost", "request-repeated", "news-lost", "news-repeated", "news-late"];
const PATHS = ["a", "b", "d/c"];
const SLOTS = 3;
const STEPS = 45;

const textOf = (slots: string[]) => slots.map((token, slot) => `slot ${slot}\n${token}\n`).join("");
const slotsOf = (text: string) => text.split("\n").filter((_, line) => line % 2 === 1);
const overWire = <T>(value: T): T => fromWire(toWire(value));

export async function simulateNetwork(core: WebAssembly.Module, seed: number) {
  const random = seeded(seed);
  const seen = new Set<string>();
  let isStormy = true;
  const befalls = (mishap: string) => isStormy && random.chance(0.15) && seen.add(mishap);
  let tokens = 0;
  const token = () => `token-${++tokens}.`;

  /** Gives the machine's process, started again if it has crashed. */
  const running = <T>(machine: Machine, make: (workspace: Workspace) => T) => {
    let current: [{ hasCrashed: boolean }, T] | undefined;
    return async () => {
      if (!current || current[0].hasCrashed) {
        const process = await machine.start();
        current = [process, make(process.workspace)];
      }
      return current[1];
    };
  };

  const server = new Machine(core, random, false);
  const hub = running(server, (workspace) => ({ workspace, engine: Workspace.engineOf(workspace) }));
  await save(
    (await hub()).workspace,
    Object.fromEntries(PATHS.map((path) => [path, textOf(Array.from({ length: SLOTS }, token))])),
  );
  let told = await ledgerFeed((await hub()).engine).since();
  /** Copies of requests that are still on their way. */
  const stragglers: (() => Promise<unknown>)[] = [];

  const answers = new Map<string, unknown>();
  /** All the text that devices have tried to send. */
  let sentText = "";

  const upstreamOf = (name: string) =>
    new Proxy({} as Upstream, {
      get:
        (_, method: string) =>
        async (...args: unknown[]) => {
          const sent = toWire(args);
          if (method === "push")
            sentText += Object.values((args[0] as Push).contents)
              .map(decode)
              .join();
          const deliver = async () => {
            const { engine } = await hub();
            const given = fromWire<[Push]>(sent);
            const answer = await sourceFor(engine, ledgerFeed(engine), { kind: "person", name })[method](...given);
            for (const [index, each] of (answer?.answers ?? []).entries()) {
              const { id } = given[0].changes[index];
              assert.deepEqual(overWire(each), answers.get(id) ?? overWire(each), "a repeat got another answer");
              answers.set(id, overWire(each));
            }
            return answer;
          };
          if (befalls("request-repeated")) stragglers.push(deliver);
          if (befalls("request-lost")) throw new Injected("lost");
          const answer = await deliver();
          if (befalls("answer-lost")) throw new Injected("lost");
          return overWire(answer);
        },
    });

  const devices = ["ann", "ben", "cy"].map((name) => {
    const machine = new Machine(core, random, random.chance(0.4));
    const start = running(machine, (workspace) => ({ workspace, replica: new Replica(workspace, upstreamOf(name)) }));
    return { name, machine, start, inbox: [] as News[], shown: [] as [path: string, slots: string[]][] };
  });
  type Device = (typeof devices)[number];

  /** By token: what its author saw in its place, and whether they were told that it was saved. */
  const typed = new Map<
    string,
    { over: string; path: string; device: Device; isSaved: boolean; isOutside?: boolean }
  >();
  const made = new Map<string, boolean>();

  const edit = async (device: Device) => {
    const { workspace } = await device.start();
    const [view, path, slot, to] = [await workspace.view(), random.pick(PATHS), random.below(SLOTS), token()];
    if (!(await view.stat(path))) return;
    const slots = slotsOf(decode(await view.read(path, 0, 1000)));
    const { folder } = device.machine;
    const note = { over: slots[slot], path, device, isSaved: false, isOutside: folder && random.chance(0.5) };
    typed.set(to, note);
    if (note.isOutside) folder.put(path, encode(textOf(slots.with(slot, to))));
    else
      assert.equal((await view.land([write(path, textOf(slots.with(slot, to)))], { reason: to })).outcome, "committed");
    note.isSaved = true;
  };
  const make = async (device: Device) => {
    const path = `${random.pick(["", "d/", "e/"])}${token()}`;
    made.set(path, false);
    await (await (await device.start()).workspace.view()).land([write(path, path)], { reason: path });
    made.set(path, true);
  };
  const send = async (device: Device) => {
    const { replica } = await device.start();
    await replica.scan();
    await replica.push();
  };
  const announce = async () => {
    const news = await ledgerFeed((await hub()).engine).since(told);
    told = news;
    for (const { inbox } of devices) {
      if (!befalls("news-lost")) inbox.push(overWire(news));
      if (befalls("news-repeated")) inbox.push(overWire(news));
    }
  };
  const hear = async ({ inbox, start }: Device) => {
    const at = inbox.length > 1 && befalls("news-late") ? 1 + random.below(inbox.length - 1) : 0;
    await (await start()).replica.hear(inbox.splice(at, 1 + random.below(2)));
  };
  const straggle = async () => stragglers.splice(random.below(stragglers.length || 1), 1)[0]?.();
  const acts = [edit, edit, edit, make, send, send, send, announce, announce, hear, hear, straggle];

  const retyped = () =>
    new Set([...typed.values()].flatMap(({ over, device }) => (typed.get(over)?.device === device ? over : [])));
  /** It goes round the ports, so no fault strikes it. A folder that a crash left in mid-landing shows nothing. */
  const look = async (device: Device, path: string) => {
    const { folder, store } = device.machine;
    const [element, landing] = await store.get([KEY.element(`/${path}`), KEY.landing]);
    const digest = element && JSON.parse(decode(element)).value?.digest;
    const bytes = folder ? folder.entries.get(path)?.bytes : (await store.get([KEY.chunk(digest, 0)]))[0];
    if (!bytes || landing) return;
    device.shown.push([path, slotsOf(decode(bytes))]);
    for (const [to, note] of typed) {
      const isUnsent = note.device === device && note.path === path && note.isSaved && !sentText.includes(to);
      assert.ok(!isUnsent || decode(bytes).includes(to) || retyped().has(to), `${to} vanished before it was sent`);
    }
  };

  for (let step = 0; step < STEPS; step++) {
    const pair = [...new Set([random.pick(devices), random.pick(devices)])];
    if (random.chance(0.25)) random.pick([server, pair[0].machine]).failAfter(random.below(60), random.pick(FAULTS));
    const tried = pair.map((device) =>
      random
        .pick(acts)(device)
        .catch((error) => isInjected(error) || Promise.reject(error)),
    );
    await Promise.all(tried);
    for (const device of pair) for (const path of PATHS) await look(device, path);
    for (const { machine } of devices) machine.pass(random.pick([0, 5, 5000]));
  }

  isStormy = false;
  for (const machine of [server, ...devices.map(({ machine }) => machine)]) machine.calm();
  for (const device of devices) {
    const { replica } = await device.start();
    await replica.scan();
    while (await replica.push());
  }
  while (stragglers.length > 0) await straggle();
  // From the news alone, which must notice by itself what it has missed.
  await announce();
  const { workspace, engine } = await hub();
  const truth = await contentsOf(workspace);
  for (const { start, inbox, name } of devices) {
    const { replica, workspace: own } = await start();
    await replica.hear(inbox);
    await replica.scan();
    assert.equal(await replica.pending(), 0, `${name} never came to rest`);
    assert.deepEqual(await contentsOf(own), truth, `${name} did not converge`);
  }

  const textIn = async (state) => (state?.digest ? decode(await engine.blobs.read(state, 0, 1000)) : "");
  const landed = new Set<string>();
  for (const { changes } of (await workspace.log()).toReversed().slice(1)) {
    for (const { path, before, after } of changes.filter((change) => PATHS.includes(change.path))) {
      const [old, fresh] = [slotsOf(await textIn(before)), slotsOf(await textIn(after))];
      for (const [slot, to] of fresh.entries()) {
        if (to === old[slot]) continue;
        assert.ok(!landed.has(to), `${to} landed twice`);
        landed.add(to);
        // A person's own editor may save twice before Bothy looks.
        let { over } = typed.get(to);
        while (over !== old[slot] && typed.get(over)?.isOutside && !landed.has(over)) over = typed.get(over).over;
        assert.equal(over, old[slot], `${old[slot]} in ${path} was overwritten unseen`);
      }
    }
  }
  const order = [...landed];
  for (const { shown, name } of devices) {
    const latest = new Map<string, number>();
    for (const [path, slots] of shown) {
      for (const [slot, to] of slots.entries()) {
        // One that never landed is its own device's, and only passes through.
        if (typed.has(to) && !landed.has(to)) continue;
        assert.ok(order.indexOf(to) >= (latest.get(path + slot) ?? -1), `${name} went back in time`);
        latest.set(path + slot, order.indexOf(to));
      }
    }
  }
  const proposed = (await allProposals(engine)).flatMap(({ edits }) => edits.map(({ after }) => after));
  const waiting = (await Promise.all(proposed.map(textIn))).join();
  for (const [to, { isSaved }] of typed)
    assert.ok(!isSaved || landed.has(to) || waiting.includes(to) || retyped().has(to), `${to} was lost`);
  for (const [path, isSaved] of made) assert.ok(!isSaved || truth[path] === path, `${path} was lost`);
  assert.deepEqual((await workspace.verify()).problems, []);
  if (proposed.length > 0) seen.add("proposal");
  return seen;
}
