// Starts `bothy serve` as a user would, and gives clients of it.

import { once } from "node:events";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { WebSocket } from "ws";
import type { HubEvent } from "../../worker/sync/api.ts";
import { HubClient } from "../../worker/sync/client.ts";
import { bothyIn } from "../support/bothy.ts";
import type { Turn } from "../support/mock-model.ts";
import { scratchFolder, writeFiles } from "../support/scratch.ts";

type Loose = ReturnType<typeof JSON.parse>;

export const PATIENCE = { timeout: Number(process.env.BOTHY_TEST_PATIENCE_MS ?? 30_000), interval: 25 };
export const eventually = <T>(read: () => T | Promise<T>) => expect.poll(read, PATIENCE);
export const openSocket = (url, protocols) => new WebSocket(url, protocols) as never;

interface Options {
  files?: Record<string, string | Uint8Array>;
  flags?: string[];
  env?: Record<string, string>;
  settings?: object;
  bothy?: ReturnType<typeof bothyIn>;
}

/** One person's client, with shorthands for one workspace. */
export function clientOf(address: string, token: string | undefined, workspace: string) {
  const hub = new HubClient({ address, token });
  const call = (route: string, input = {}): Promise<Loose> =>
    hub.call(
      route.replace(" ./", " /api/workspaces/:workspace/"),
      route.includes(" ./") ? { workspace, ...input } : input,
    );
  const engine = async (name: string, ...args: unknown[]) => (await call(`POST ./engine/${name}`, { args })).result;
  return {
    hub,
    token,
    workspace,
    call,
    engine,
    at: (other: string) => clientOf(other, token, workspace),
    in: (other: string) => clientOf(address, token, other),
    read: async (path: string) => (await engine("files.open", path)).text,
    write: async (path: string, text: string) =>
      engine("files.save", path, text, (await engine("files.open", path)).text, "Edit"),
    /** Resolves once it is connected, to a list that goes on growing. */
    listen: async (window?: string) => {
      const events: (HubEvent & Record<string, Loose>)[] = [];
      const losses: string[] = [];
      const stop = hub.listen({
        workspace,
        window,
        onEvent: (event) => events.push(event),
        onLoss: ({ code }) => losses.push(code),
      });
      onTestFinished(stop);
      await eventually(() => events.length).toBeGreaterThan(0);
      return Object.assign(events, {
        losses,
        stop,
        of: (type: string) => events.filter((event) => event.type === type),
      });
    },
  };
}
export type Client = ReturnType<typeof clientOf>;

export async function serve({ files, flags = [], env, settings, bothy = bothyIn(files) }: Options = {}) {
  if (settings) writeFiles(bothy.home, { "settings.json": JSON.stringify(settings) });
  // An empty mirror, so that a test that needs no environment never fetches one.
  const variables = env?.BOTHY_ENVIRONMENTS ? env : { BOTHY_MIRROR: `file://${join(scratchFolder(), "none")}`, ...env };
  const child = bothy.start(["serve", "--json", ...(flags.includes("--port") ? [] : ["--port", "0"]), ...flags], {
    env: variables,
  });
  const exited = once(child, "exit");
  let said = "";
  child.stderr.on("data", (piece) => {
    said += piece;
  });
  const stop = async (signal: NodeJS.Signals = "SIGTERM") => {
    child.kill(signal);
    return (await exited)[0];
  };
  onTestFinished(async () => void (await stop("SIGKILL")));
  const [line] = await Promise.race([once(child.stdout, "data"), exited.then(() => Promise.reject(new Error(said)))]);
  const { address, token, workspace, port } = JSON.parse(String(line));
  const operator = clientOf(address, token, workspace);
  return {
    bothy,
    child,
    flags,
    address: address as string,
    port: port as number,
    operator,
    stop,
    said: () => said,
    /** On the same port, with the same home. */
    again: () => serve({ bothy, env, flags: [...flags, "--port", String(port)] }),
    /** The operator's client for a new room. */
    room: async (name = "Trip") => operator.in((await operator.call("POST /api/rooms", { name })).id),
  };
}

export async function invite(owner: Client, name: string, role = "editor") {
  const { code } = await owner.call("POST ./invitations", { role });
  const { address } = owner.hub;
  const { token, recoveryCode } = await new HubClient({ address }).call<Loose>("POST /api/join", { code, name });
  const client = clientOf(address, token, owner.workspace);
  return { ...client, recoveryCode, person: (await client.call("GET /api/me")).person as string };
}

/** A model's turn that writes a file. */
export const writes = (path: string): Turn => ({ calls: [["write_file", { path, content: path }]] });

/** A model's turn that is held back until `open`. */
export function gate(turn: Turn) {
  let [open, arrive] = [() => {}, () => {}];
  const opened = new Promise<void>((resolve) => {
    open = resolve;
  });
  const reached = new Promise<void>((resolve) => {
    arrive = resolve;
  });
  return { open, reached, turn: () => Promise.resolve(arrive()).then(() => opened.then(() => turn)) };
}

/** The run's journal, once it has ended. */
export async function ended(client: Client, run: string) {
  let read: Loose;
  await eventually(async () => {
    read = await client.engine("runs.read", run);
    return !read.live && read.journal.at(-1)?.type;
  }).toBe("end");
  return read.journal;
}
