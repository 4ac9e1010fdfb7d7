// Times Bothy and its peers in turn, so that a busy machine slows both alike.

export type Work = () => unknown;

export interface Figure {
  readonly work: string;
  readonly ours: string;
  readonly peer: string;
  readonly target: string;
  readonly isMet: boolean;
}

export interface Contest {
  readonly work: string;
  /** How much one call does, and of what. */
  readonly amount: number;
  readonly unit: string;
  readonly ours: Work;
  /** The fastest is the one to beat. */
  readonly peers: Readonly<Record<string, Work>>;
  readonly times: number;
}

const ROUNDS = 11;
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
  const entrants = Object.entries({ ours, ...peers }).map(([name, run]) => ({ name, run, rates: [] as number[] }));
  for (let round = 0; round <= ROUNDS; round++) {
    for (const { run, rates } of entrants) rates.push(amount * (await callsPerSecond(run)));
  }
  const results = entrants.map(({ name, rates }) => ({ name, rate: median(rates.slice(1)) }));
  const { rate } = results.shift() as (typeof results)[number];
  const best = results.reduce((fastest, peer) => (peer.rate > fastest.rate ? peer : fastest));
  return {
    work,
    ours: `${rounded(rate)} ${unit}/s`,
    peer: `${best.name} ${rounded(best.rate)} (${rounded(rate / best.rate)}x)`,
    target: `${times}x`,
    isMet: rate >= times * best.rate,
  };
}

export function under(work: string, value: number, limit: number, unit: string): Figure {
  return { work, ours: `${rounded(value)} ${unit}`, peer: "", target: `under ${limit} ${unit}`, isMet: value < limit };
}
