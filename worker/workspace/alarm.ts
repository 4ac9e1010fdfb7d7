// One piece of work that is to be done later, in the background, unless the workspace is closed first.

export class Alarm {
  #timer: ReturnType<typeof setTimeout> | undefined;
  #running: Promise<void> | undefined;
  #isClosed = false;

  /** Replaces what was set before. Nobody awaits the work, so it must be safe to fail and be done at another time. */
  set(delayMs: number, work: () => Promise<void>): void {
    clearTimeout(this.#timer);
    if (this.#isClosed) return;
    this.#timer = setTimeout(() => {
      this.#running = work().catch(() => undefined);
    }, delayMs);
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    clearTimeout(this.#timer);
    await this.#running;
  }
}
