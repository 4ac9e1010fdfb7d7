// Calls a function again soon or at a set time, and lets other events in between.

type Immediate = (callback: () => void) => unknown;

export class Pacer {
  readonly #turn: () => void;
  #channel: MessageChannel | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #isQueued = false;
  #isStopped = false;

  constructor(turn: () => void) {
    this.#turn = () => {
      this.#isQueued = false;
      if (!this.#isStopped) turn();
    };
  }

  soon(): void {
    if (this.#isQueued || this.#isStopped) return;
    clearTimeout(this.#timer);
    this.#isQueued = true;
    // A browser delays nested timers by 4 ms, and Node lets a port's messages starve its timers.
    const { setImmediate } = globalThis as { setImmediate?: Immediate };
    if (setImmediate) {
      setImmediate(this.#turn);
      return;
    }
    this.#channel ??= new MessageChannel();
    this.#channel.port1.onmessage = this.#turn;
    this.#channel.port2.postMessage(undefined);
  }

  /** By `performance.now()`. Infinity waits for `soon`. */
  at(timeMs: number): void {
    const delayMs = timeMs - performance.now();
    clearTimeout(this.#timer);
    if (delayMs < 1) this.soon();
    else if (Number.isFinite(delayMs)) this.#timer = setTimeout(() => this.soon(), Math.min(delayMs, 60_000));
  }

  stop(): void {
    this.#isStopped = true;
    clearTimeout(this.#timer);
    this.#channel?.port1.close();
  }
}
