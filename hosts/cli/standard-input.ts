// This process's input, which a guest reads and a question may borrow. It is touched only when one of them asks, so a
// `while read` loop around Bothy keeps its input.

type Reader = (bytes: Uint8Array | undefined) => void;

class StandardInput {
  #source: AsyncIterator<Uint8Array, undefined> | undefined;
  /** The last one gets the next piece. */
  readonly #readers: Reader[] = [];

  async *pieces(): AsyncGenerator<Uint8Array> {
    for (let bytes = await this.#next("unshift"); bytes; bytes = await this.#next("unshift")) yield bytes;
  }

  /** The next piece, even if the guest was waiting for it. */
  borrow(): Promise<Uint8Array | undefined> {
    return this.#next("push");
  }

  close(): void {
    if (this.#source) process.stdin.destroy();
  }

  #next(place: "push" | "unshift"): Promise<Uint8Array | undefined> {
    this.#source ??= process.stdin[Symbol.asyncIterator]();
    const hand = (bytes?: Uint8Array): void => this.#readers.pop()?.(bytes);
    this.#source.next().then(
      ({ value }) => hand(value),
      () => hand(),
    );
    return new Promise((reader) => this.#readers[place](reader));
  }
}

export const standardInput = new StandardInput();
