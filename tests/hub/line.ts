// A line to a hub on loopback that a test can cut, as a lost network would.

import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { onTestFinished } from "vitest";

export async function cuttableLine(port: number) {
  const open = new Set<Socket>();
  let isCut = false;
  const server = createServer((near) => {
    if (isCut) return near.destroy();
    const far = connect(port, "127.0.0.1");
    for (const [socket, other] of [
      [near, far],
      [far, near],
    ])
      open.add(socket.on("error", () => other.destroy()));
    return near.pipe(far).pipe(near);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const cut = () => {
    isCut = true;
    for (const socket of open) socket.destroy();
  };
  onTestFinished(() => server.close() && cut());
  const refuse = () => {
    isCut = true;
  };
  /** Nothing more passes on the connections that are open, and neither end is told. */
  const stall = () => {
    for (const socket of open) socket.unpipe().pause();
  };
  const mend = () => {
    isCut = false;
  };
  /** From which it has connected. */
  const ports = () => [...open].flatMap(({ localPort }) => localPort ?? []);
  return { address: `http://127.0.0.1:${(server.address() as AddressInfo).port}/`, cut, refuse, stall, mend, ports };
}
