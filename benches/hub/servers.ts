// The two servers that are compared, each in a process of its own on loopback.

import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { HocuspocusProvider, HocuspocusProviderWebsocket } from "@hocuspocus/provider";
import { WebSocket } from "ws";
import { COMMAND } from "../../hosts/hub/background.ts";
import type { HubEvent, Invitation, Joined } from "../../worker/sync/api.ts";
import { HubClient } from "../../worker/sync/client.ts";
import { HubSocket, type OpenSocket } from "../../worker/sync/socket.ts";

export const openSocket: OpenSocket = (url, protocols) => new WebSocket(url, protocols) as never;

export interface Usage {
  readonly memoryBytes: number;
  readonly cpuSeconds: number;
}

async function firstLine<T>(child: ChildProcess): Promise<T> {
  const [line] = await once(child.stdout as NodeJS.ReadableStream, "data");
  return JSON.parse(String(line));
}

export class BothyServer {
  readonly operator: HubClient;
  readonly stop: () => Promise<void>;

  private constructor(operator: HubClient, stop: () => Promise<void>) {
    this.operator = operator;
    this.stop = stop;
  }

  /** BOTHY_DATABASE picks PostgreSQL. */
  static async start(): Promise<BothyServer> {
    const home = mkdtempSync(join(tmpdir(), "bothy-bench-"));
    const { BOTHY_DATABASE } = process.env;
    // With a mirror that holds nothing, no environment is built meanwhile.
    const env = { BOTHY_HOME: home, BOTHY_MIRROR: `file://${home}`, BOTHY_DATABASE };
    const child = spawn(process.execPath, [COMMAND, "serve", "--port", "0", "--no-folder", "--json"], { env });
    return new BothyServer(new HubClient(await firstLine(child)), async () => {
      await Promise.all([once(child, "exit"), child.kill()]);
      rmSync(home, { recursive: true });
    });
  }

  async room(memberCount: number): Promise<{ workspace: string; members: HubClient[] }> {
    const { operator } = this;
    const { id: workspace } = await operator.call<{ id: string }>("POST /api/rooms", { name: "Bench" });
    const { code } = await operator.call<Invitation>("POST /api/workspaces/:workspace/invitations", {
      workspace,
      uses: memberCount,
    });
    const members: HubClient[] = [];
    while (members.length < memberCount) {
      const join = (): Promise<Joined> =>
        new HubClient({ address: operator.address }).call("POST /api/join", { code, name: `Member ${members.length}` });
      // So many strangers from one address are asked to wait.
      const { token } = await join().catch((error) =>
        error.code === "too-fast" ? ({} as Joined) : Promise.reject(error),
      );
      if (token) members.push(new HubClient({ address: operator.address, token }));
    }
    return { workspace, members };
  }

  async usage(): Promise<Usage> {
    const { operator } = this;
    const text = await (
      await fetch(operator.url("/api/metrics"), { headers: { authorization: `Bearer ${operator.token}` } })
    ).text();
    const figure = (name: string): number => Number(new RegExp(`^bothy_${name} (.*)`, "m").exec(text)?.[1]);
    return { memoryBytes: figure("resident_memory_bytes"), cpuSeconds: figure("cpu_seconds_total") };
  }
}

export function socketOf(
  member: HubClient,
  workspace: string,
  onEvent = (_event: HubEvent): void => {},
): Promise<HubSocket> {
  return new Promise((resolve) => {
    const hear = (event: HubEvent): void => (event.type === "hello" ? resolve(socket) : onEvent(event));
    const socket: HubSocket = new HubSocket(member, openSocket, { workspace, window: "bench", onEvent: hear });
  });
}

/** With its defaults, so it keeps documents in memory, checks nothing and writes nothing to the disk. */
const HOCUSPOCUS = `
  import { Server } from "@hocuspocus/server";
  const server = new Server({ port: 0, address: "127.0.0.1", quiet: true });
  await server.listen();
  console.log(server.address.port);
  process.stdin.on("data", () => {
    const { user, system } = process.cpuUsage();
    console.log(JSON.stringify({ memoryBytes: process.memoryUsage.rss(), cpuSeconds: (user + system) / 1e6 }));
  });`;

export interface PeerServer {
  connect(room: string): Promise<HocuspocusProvider>;
  usage(): Promise<Usage>;
  stop(): Promise<unknown>;
}

export async function startHocuspocus(): Promise<PeerServer> {
  const child = spawn(process.execPath, ["--input-type=module", "-e", HOCUSPOCUS], { env: {} });
  const url = `ws://127.0.0.1:${await firstLine(child)}`;
  const opened: { destroy(): void }[] = [];
  return {
    connect: (name) =>
      new Promise((resolve) => {
        const websocketProvider = new HocuspocusProviderWebsocket({ url, WebSocketPolyfill: WebSocket });
        const provider: HocuspocusProvider = new HocuspocusProvider({
          websocketProvider,
          name,
          awareness: null,
          onSynced: () => resolve(provider),
        });
        provider.attach();
        opened.push(provider, websocketProvider);
      }),
    usage: () => {
      child.stdin.write("\n");
      return firstLine(child);
    },
    stop: () => {
      for (const each of opened) each.destroy();
      return Promise.all([once(child, "exit"), child.kill("SIGKILL")]);
    },
  };
}
