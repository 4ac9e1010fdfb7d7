// Moves bytes between one of the host's connections and a socket in the guest, no faster than either takes them.

import { joinBytes } from "../../core/bytes.ts";
import type { Connection } from "../../ports/network.ts";
import { ERRNO } from "../guest.ts";
import { type JobContext, TRANSFER_BYTES } from "../job.ts";

export class Link {
  /** Nothing more can pass, and both ends have been closed. */
  isClosed = false;
  readonly #id: number;
  readonly #context: JobContext;
  readonly #connection: Connection;
  #forGuest: Uint8Array = new Uint8Array();
  #incoming: "open" | "waiting" | "ending" | "breaking" | "over" = "open";
  #outgoing: "open" | "waiting" | "over" = "open";

  constructor(id: number, context: JobContext, connection: Connection) {
    this.#id = id;
    this.#context = context;
    this.#connection = connection;
  }

  /** True when that may have let a thread run. */
  exchange(): boolean {
    const moved = [this.#feed(), this.#outgoing === "open" && this.flush()].includes(true);
    const { exports } = this.#context.guest;
    const isDone = this.#outgoing === "over" && (this.#incoming === "over" || !exports.guestLinkIsHeld(this.#id));
    if (!isDone && this.#incoming !== "breaking") return moved;
    exports.guestLinkClose(this.#id, !isDone);
    this.close();
    return true;
  }

  /** Passes on all that the guest has sent, whether or not the connection has room. */
  flush(): boolean {
    const { guest, transfer } = this.#context;
    const parts: Uint8Array[] = [];
    const read = (): number => guest.exports.guestLinkRead(this.#id, transfer, TRANSFER_BYTES);
    let sizeBytes = read();
    for (; sizeBytes > 0; sizeBytes = read()) parts.push(guest.view(transfer, sizeBytes).slice());
    if (parts.length > 0) {
      void this.#push(joinBytes(parts));
    } else if (sizeBytes !== ERRNO.EAGAIN) {
      this.#outgoing = "over";
      this.#connection.end();
    }
    return parts.length > 0;
  }

  close(): void {
    this.isClosed = true;
    this.#connection.close();
  }

  #feed(): boolean {
    const { guest, transfer } = this.#context;
    if (this.#incoming === "ending") {
      this.#incoming = "over";
      guest.exports.guestLinkEnd(this.#id);
      return true;
    }
    if (this.#incoming !== "open") return false;
    const sizeBefore = this.#forGuest.length;
    while (this.#forGuest.length > 0) {
      const part = this.#forGuest.subarray(0, TRANSFER_BYTES);
      guest.view(transfer, part.length).set(part);
      const accepted = guest.exports.guestLinkWrite(this.#id, transfer, part.length);
      if (accepted < 0 && accepted !== ERRNO.EAGAIN) this.#incoming = "over";
      if (accepted <= 0) return this.#forGuest.length < sizeBefore;
      this.#forGuest = this.#forGuest.subarray(accepted);
    }
    void this.#pull();
    return sizeBefore > 0;
  }

  async #pull(): Promise<void> {
    this.#incoming = "waiting";
    try {
      const bytes = await this.#connection.read();
      if (bytes) this.#forGuest = bytes;
      this.#incoming = bytes ? "open" : "ending";
    } catch {
      this.#incoming = "breaking";
    }
    this.#context.wake();
  }

  async #push(bytes: Uint8Array): Promise<void> {
    this.#outgoing = "waiting";
    try {
      await this.#connection.write(bytes);
      this.#outgoing = "open";
    } catch {
      // The guest first gets what has already come, such as the answer that says why.
      this.#outgoing = "over";
    }
    this.#context.wake();
  }
}
