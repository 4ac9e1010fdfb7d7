// How a long step says how far it has come.

/** From 0 to 1. It may be called very often, so it must be cheap. */
export type OnProgress = (fraction: number) => void;

/** For a step that takes the whole work from one fraction to another. */
export function stretchOf(onProgress: OnProgress | undefined, from: number, to: number): OnProgress {
  return (fraction) => onProgress?.(from + fraction * (to - from));
}
