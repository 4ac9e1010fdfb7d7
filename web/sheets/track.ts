// Where each row, or each column, lies in pixels. Nearly all have the usual size, so only the others are listed.

export interface Odd {
  readonly first: number;
  readonly last: number;
  /** 0 when they are hidden. */
  readonly sizePx: number;
}

interface Stretch extends Odd {
  readonly startPx: number;
}

export class Track {
  readonly count: number;
  readonly lengthPx: number;
  readonly #stretches: Stretch[] = [];

  /** The odd ones come in order. */
  constructor(count: number, usualPx: number, odd: readonly Odd[]) {
    let next = 0;
    let startPx = 0;
    const add = (last: number, sizePx: number): void => {
      const end = Math.min(last, count - 1);
      if (end < next) return;
      this.#stretches.push({ first: next, last: end, sizePx, startPx });
      [startPx, next] = [startPx + (end - next + 1) * sizePx, end + 1];
    };
    for (const { first, last, sizePx } of odd) {
      add(first - 1, usualPx);
      add(last, sizePx);
    }
    add(count - 1, usualPx);
    [this.count, this.lengthPx] = [count, startPx];
  }

  equals(other: Track): boolean {
    return JSON.stringify(this.#stretches) === JSON.stringify(other.#stretches);
  }

  start(index: number): number {
    if (index >= this.count) return this.lengthPx;
    const { first, sizePx, startPx } = this.#last((stretch) => stretch.first <= index);
    return startPx + (index - first) * sizePx;
  }

  size(index: number): number {
    return this.start(index + 1) - this.start(index);
  }

  /** The one that shows at this place, or the nearest. */
  at(px: number): number {
    const within = Math.max(0, Math.min(px, this.lengthPx - 1));
    const { first, sizePx, startPx } = this.#last((stretch) => stretch.startPx <= within);
    return first + Math.floor((within - startPx) / (sizePx || 1));
  }

  /** The next one that shows, in a direction. */
  step(index: number, direction: number): number {
    if (direction === 0) return index;
    return this.at(direction > 0 ? this.start(index + 1) : this.start(index) - 1);
  }

  /** Those that show between two places. */
  between(fromPx: number, toPx: number): number[] {
    const found: number[] = [];
    for (let px = Math.max(0, fromPx); px < Math.min(toPx, this.lengthPx); ) {
      found.push(this.at(px));
      px = this.start((found.at(-1) as number) + 1);
    }
    return found;
  }

  /** The parts of a stretch that are not hidden. */
  shownWithin(first: number, last: number): [first: number, last: number][] {
    const runs: [number, number][] = [];
    let from = first;
    for (const hidden of this.#stretches) {
      if (hidden.sizePx > 0 || hidden.last < first || hidden.first > last) continue;
      if (hidden.first > from) runs.push([from, hidden.first - 1]);
      from = hidden.last + 1;
    }
    return from <= last ? [...runs, [from, last]] : runs;
  }

  #last(isReached: (stretch: Stretch) => boolean): Stretch {
    let low = 0;
    let high = this.#stretches.length - 1;
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if (isReached(this.#stretches[middle] as Stretch)) low = middle;
      else high = middle - 1;
    }
    return this.#stretches[low] as Stretch;
  }
}
