// Memory's side of decoded code: which bytes the CPU has decoded, and whether they still stand.

/** A range of guest addresses whose instructions the CPU keeps in decoded form. */
export class Code {
  /** Changes whenever an address may have come to mean other code, so the CPU drops its shortcuts. */
  static epoch: u32 = 0;
  /** How many have been retired since the CPU last freed them. */
  static retiredCount: u32 = 0;

  /** The bytes changed or went away. The CPU frees what it made of them when it is safe to. */
  stale: bool = false;
  /** An instruction runs over the end into the next page, so a write there changes this code too. */
  straddles: bool = false;

  constructor(
    readonly start: u64,
    readonly end: u64,
    /** Where `start` lies in the mapped file. */
    readonly offsetBytes: u64,
  ) {}

  retire(): void {
    this.stale = true;
    Code.retiredCount++;
    Code.epoch++;
  }
}
