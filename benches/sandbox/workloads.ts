// Stock programs on everyday work, and the inputs that they read. Each is one process, so that qemu-user runs all of it.

import { seeded } from "../../tests/support/random.ts";

export interface Workload {
  readonly name: string;
  readonly argv: readonly string[];
  /** It needs only the `python` environment, so it can run in a browser too. */
  readonly isPortable?: boolean;
}

const WORDS = `
import collections, re
counts = collections.Counter()
for line in open("log.txt"):
    number, level, *words = line.split()
    counts.update(re.sub("[aeiou]", "", word).title() for word in words if level != "debug")
print(counts.most_common(3))`;

const FLOATS = `
import math
points = [(math.cos(n), math.sin(n * 1.7), n / 300) for n in range(300)]
print(round(sum(math.exp(-math.dist(a, b)) * (a[0] * b[1] - a[2]) for _ in range(8) for a in points for b in points), 3))`;

const IMPORTS =
  "import argparse, asyncio, dataclasses, decimal, email.parser, http.client, logging, unittest; print(1)";

const QUEENS = `
local function place(row, size, columns, left, right)
  if row > size then return 1 end
  local found = 0
  for column = 1, size do
    if not (columns[column] or left[row + column] or right[row - column]) then
      columns[column], left[row + column], right[row - column] = true, true, true
      found = found + place(row + 1, size, columns, left, right)
      columns[column], left[row + column], right[row - column] = false, false, false
    end
  end
  return found
end
print(place(1, 11, {}, {}, {}))`;

const ORDERS = `
CREATE TABLE orders AS SELECT value AS id, value * 37 % 5003 AS buyer, value % 91 AS price FROM generate_series(1, 300000);
CREATE INDEX by_buyer ON orders(buyer, price);
SELECT count(*), max(spent) FROM (SELECT sum(price) OVER (PARTITION BY buyer ORDER BY id) AS spent FROM orders);`;

const RECORDS = `
const records = JSON.parse(require("fs").readFileSync("records.json", "utf8"));
const totals = new Map();
for (let round = 0; round < 20; round++)
  for (const { team, scores } of records) totals.set(team + round, (totals.get(team + round) ?? 0) + scores[0]);
console.log(totals.size, JSON.stringify(records.sort((a, b) => a.scores[1] - b.scores[1] || a.id - b.id)).length);`;

const PATHS = `for ((n = 0; n < 30000; n++)); do p="/srv/$n/file.tar.gz"; b=\${p##*/}; t=$((t + \${#b} + n % 7)); done; echo $t`;

export function workloads(compiler: string): Workload[] {
  return [
    { name: "Python, text", argv: ["python3", "-c", WORDS], isPortable: true },
    { name: "Python, floats", argv: ["python3", "-c", FLOATS], isPortable: true },
    { name: "Python, imports", argv: ["python3", "-c", IMPORTS], isPortable: true },
    {
      name: "Perl",
      argv: ["perl", "-ne", "$seen{$_}++ for /\\w+/g; END { print scalar keys %seen }", "log.txt"],
      isPortable: true,
    },
    { name: "bash", argv: ["bash", "-c", PATHS], isPortable: true },
    {
      name: "jq",
      argv: ["jq", "group_by(.team) | map(map(.scores[0]) | add) | max", "records.json"],
      isPortable: true,
    },
    { name: "xz", argv: ["xz", "-T1", "-1", "-c", "records.json"], isPortable: true },
    { name: "sort", argv: ["sort", "--parallel=1", "-k3", "-k1,1n", "log.txt"], isPortable: true },
    { name: "Lua", argv: ["lua5.4", "-e", QUEENS] },
    { name: "SQLite", argv: ["sqlite3", ":memory:", ORDERS] },
    {
      name: "Git",
      argv: ["git", "--no-pager", "diff", "--no-index", "--word-diff", "--patience", "log.txt", "edited.txt"],
    },
    { name: "Node", argv: ["node", "-e", RECORDS] },
    { name: "GCC", argv: [compiler, "-quiet", "-O2", "machines.c", "-o", "-"] },
  ];
}

export function inputs(): Record<string, string> {
  const random = seeded(1);
  const letters = (): string[] =>
    Array.from({ length: 3 + random.below(7) }, () => random.pick([..."aabcdeeghiilmnoprstu"]));
  const words = Array.from({ length: 8000 }, () => letters().join(""));
  const line = (number: number): string =>
    [number, random.pick(["debug", "info", "warn"]), ...Array.from({ length: 5 }, () => random.pick(words))].join(" ");
  const log = Array.from({ length: 120_000 }, (_, number) => line(number));
  const records = Array.from({ length: 60_000 }, (_, id) => ({
    id,
    team: words[random.below(90)],
    scores: [random.below(100), random.below(1000) / 8],
  }));
  const step = (state: number): string =>
    `case ${state}: for (int i = 0; i < n; i += ${1 + random.below(3)}) sum += v[i] * ${random.below(99)} >> (v[i] & 3); state = sum % 12; break;`;
  const steps = (): string => Array.from({ length: 12 }, (_, state) => step(state)).join("\n");
  const machine = (number: number): string =>
    `int run${number}(int *v, int n) { int sum = 0, state = 0; while (n--) switch (state) { ${steps()} } return sum; }`;
  return {
    "log.txt": `${log.join("\n")}\n`,
    "edited.txt": `${log.map((text, number) => (random.chance(0.2) ? line(number) : text)).join("\n")}\n`,
    "records.json": JSON.stringify(records),
    "machines.c": Array.from({ length: 30 }, (_, number) => machine(number)).join("\n"),
  };
}
