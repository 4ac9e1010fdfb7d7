// Names the first few of many paths, for a message.

export const MAX_NAMED = 5;

export const someOf = (paths: readonly string[]): string =>
  paths.slice(0, MAX_NAMED).join(", ") + (paths.length > MAX_NAMED ? "…" : "");
