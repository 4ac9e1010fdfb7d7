// The lists of sockets in /proc/net, from which netstat, fuser and lsof learn who has a port.

import { Address, Family } from "./address";
import { boundSockets } from "./names";

const enum State {
  ESTABLISHED = 1,
  CLOSE = 7,
  LISTEN = 10,
}

const HEADING = "  sl  local_address rem_address   st tx_queue rx_queue tr tm->when retrnsmt   uid  timeout inode\n";
const ADDRESS_BYTES = 16;
const IDLE = "00000000:00000000 00:00000000 00000000";

function hex(value: i32, digits: i32): string {
  return value.toString(16).toUpperCase().padStart(digits, "0");
}

/** Each four bytes of the host are shown as a little-endian number. */
function spell(address: Address, family: i32): string {
  let text = "";
  for (let at = family === Family.INET ? ADDRESS_BYTES - 4 : 0; at < ADDRESS_BYTES; at++) {
    text += hex(address.name.charCodeAt(at ^ 3), 2);
  }
  return `${text}:${hex(address.port, 4)}`;
}

/** The end of a connection that a server accepted has no port of its own, and is not listed. */
export function describeSockets(family: i32, isStream: bool): string {
  const lines = [HEADING];
  for (let i = 0; i < boundSockets.length; i++) {
    const socket = boundSockets[i];
    if (socket.family !== family || socket.isStream !== isStream) continue;
    const remote = socket.remote;
    const ends = `${spell(socket.local, family)} ${spell(remote ? remote : Address.unbound(family), family)}`;
    const state = socket.backlog ? State.LISTEN : remote ? State.ESTABLISHED : State.CLOSE;
    const owner = `${socket.credentials.effectiveUser} 0 ${socket.inode.number} 1 0000000000000000`;
    lines.push(`${(lines.length - 1).toString().padStart(4)}: ${ends} ${hex(state, 2)} ${IDLE} ${owner}\n`);
  }
  return lines.join("");
}
