// Times Bothy and its peers in turn, so that a busy machine slows both alike.

export type Work = () => unknown;

export interface Figure {
  readonly work: string;
  readonly ours: string;
  readonly peer: string;
  readonly target: string;
  /** Undefined when the peer is not installed. */
  readonly isMet?: boolean;
}

export interface Contest {
  readonly work: string;
  /** How much one call does, and of what. */
  readonly amount: number;
  readonly unit: string;
  readonly ours: Work;
  /** The fastest of those that are installed is the one to beat. */
  readonly peers: Readonly<Record<string, Work | undefined>>;
  readonly times: number;
}

const ROUNDS = 7;
const ROUND_MS = 60;

async function callsPerSecond(work: Work): Promise<number> {
  const startMs = performance.now();
  let calls = 0;
  for (let batch = 1; performance.now() - startMs < ROUND_MS; batch = Math.ceil(calls / 4)) {
    for (let left = batch; left > 0; left--) {
      const result = work();
      if (result instanceof Promise) await result;
    }
    calls += batch;
  }
  return (calls * 1000) / (performance.now() - startMs);
}

export function median(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] as number;
}

export function rounded(value: number): string {
  return value.toLocaleString("en", { maximumSignificantDigits: 3 });
}

/** Each figure is the median of its rounds, after one that only warms up. */
export async function contest({ work, amount, unit, ours, peers, times }: Contest): Promise<Figure> {
  const entrants = Object.entries<Work | undefined>({ ours, ...peers }).flatMap(([name, run]) =>
    run ? [{ name, run, rates: [] as number[] }] : [],
  );
  for (let round = 0; round <= ROUNDS; round++) {
    for (const { run, rates } of entrants) rates.push(amount * (await callsPerSecond(run)));
  }
  const [own, ...others] = entrants.map(({ name, rates }) => ({ name, rate: median(rates.slice(1)) }));
  const [best] = others.sort((a, b) => b.rate - a.rate);
  const rate = own?.rate ?? 0;
  return {
    work,
    ours: `${rounded(rate)} ${unit}/s`,
    peer: best
      ? `${best.name} ${rounded(best.rate)} (${rounded(rate / best.rate)}x)`
      : `install ${Object.keys(peers).join(" and ")}`,
    target: `${times}x`,
    isMet: best && rate >= times * best.rate,
  };
}
