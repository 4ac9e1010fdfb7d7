// This computer's TCP network.

import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { BothyError } from "../../worker/errors.ts";
import type { Connection, Listener, Network } from "../../worker/ports/network.ts";

const SOCKET = { allowHalfOpen: true, noDelay: true } as const;
const LINGER_MS = 10_000;

function connectionOf(socket: Socket): Connection {
  // A failure is reported by the next read or write.
  socket.on("error", () => {});
  const chunks: AsyncIterator<Buffer, undefined> = socket.iterator({ destroyOnReturn: false });
  return {
    read: async () => (await chunks.next()).value,
    write: (bytes) => new Promise((done, fail) => socket.write(bytes, (error) => (error ? fail(error) : done()))),
    end: () => void socket.end(),
    close: () => {
      const timer = setTimeout(() => socket.destroy(), LINGER_MS).unref();
      socket.once("close", () => clearTimeout(timer)).destroySoon();
    },
    reset: () => void socket.resetAndDestroy(),
  };
}

export const nodeNetwork: Network = {
  async resolve(name): Promise<string[]> {
    // Loading it sets up a resolver, which few commands need.
    const { lookup } = await import("node:dns/promises");
    const found = await lookup(name, { all: true });
    // IPv4 first, since a broken IPv6 route is common and fails only by timing out.
    return found.sort((a, b) => a.family - b.family).map(({ address }) => address);
  },

  async dial(address, port, signal): Promise<Connection> {
    const socket = connect({ host: address, port, ...SOCKET });
    const connection = connectionOf(socket);
    try {
      await once(socket, "connect", { signal });
      return connection;
    } catch (error) {
      socket.destroy();
      throw error;
    }
  },

  async listen(port, onConnection): Promise<Listener> {
    const server = createServer(SOCKET, (socket) => onConnection(connectionOf(socket)));
    try {
      await once(server.listen(port, "127.0.0.1"), "listening");
    } catch (cause) {
      throw new BothyError("forward-failed", `Port ${port} on this computer is taken, or not yours to use.`, { cause });
    }
    return { port: (server.address() as AddressInfo).port, close: async () => void server.close() };
  },

  authorities: async () => (await import("./authorities.ts")).hostAuthorities(),
  debianMirror: async () => (await import("./environments/debian/choose-mirror.ts")).chooseMirror().href,
};
