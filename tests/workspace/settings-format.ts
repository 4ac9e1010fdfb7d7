// A small format for tests: each `name=value` between semicolons is a part. They share one line, so a merge of lines
// could never keep two edits.

import type { Format } from "../../worker/workspace/format.ts";

const split = (bytes: Uint8Array) => {
  const pairs = new TextDecoder()
    .decode(bytes)
    .split(";")
    .filter(Boolean)
    .map((pair) => /^(\w+)=(.*)$/s.exec(pair));
  return pairs.every(Boolean) ? new Map(pairs.map((match) => [match[1], match[2]])) : undefined;
};

export const settingsFormat: Format = {
  matches: (path) => path.endsWith(".settings"),
  split,
  join: (bytes, changed) => {
    const parts = [...new Map([...split(bytes), ...changed])].filter(([, value]) => value !== undefined);
    return new TextEncoder().encode(parts.map(([name, value]) => `${name}=${value}`).join(";"));
  },
  protects: (before, after) => /^=.*[a-z]/.test(`${before}`) && !/^=.*[a-z]/.test(`${after}`),
};
