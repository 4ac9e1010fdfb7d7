// The files that a new workspace starts with: a budget, a plan with comments, and a Python project with a failing test.

import { toBytes } from "../core/bytes.ts";
import type { Workspace } from "../workspace/workspace.ts";

export const SAMPLE: Readonly<Record<string, string>> = {
  "README.md": `# Kitty

Splits the costs of a walking trip between friends. One of its tests fails.

Run them in the terminal, which is real Debian inside this page:

    python3 -m unittest

Then mend kitty.py yourself, or ask the agent to. Either way History says
who changed what, and can undo it.

The forecast in budget.xlsx lacks some totals. With no key, you can still ask:

    fill column Total in budget.xlsx
`,
  "plan.md": `# A weekend at Staoineag

Three of us, two nights, and no signal. The costs are in budget.xlsx.

## Route

1. Friday: the train to Corrour, then along Loch Treig to the bothy.
2. Saturday: over the river and up Stob Bàn, with light packs.
   <!-- REVIEW(@Chen): The stepping stones go under after rain. Is there another way? -->
   <!-- REVIEW(@Ailsa): Back to the bridge at the loch. It adds an hour. -->
3. Sunday: down Glen Nevis, and the bus home.

## Still to do

- [x] Book the train
- [ ] Fill in the forecast's totals
- [ ] Mend the script that splits the costs

We carry our own coal in, and all our rubbish out.
<!-- REVIEW(@Ben): Two bags should do. I have put them in the budget. -->
`,
  "kitty.py": `"""Splits the costs of a trip. All amounts are whole pence."""

import csv


def split(total, people):
    """Divide a total into shares that differ by a penny at most."""
    share = total // people
    return [share] * people


def balances(costs, names):
    """What each person is owed. A debt is negative."""
    paid = {name: 0 for name in names}
    for payer, pence in costs:
        paid[payer] += pence
    shares = split(sum(paid.values()), len(names))
    return {name: paid[name] - share for name, share in zip(names, shares)}


def main():
    with open("costs.csv", newline="") as file:
        costs = [(row["payer"], int(row["pence"])) for row in csv.DictReader(file)]
    names = sorted({payer for payer, _ in costs})
    for name, pence in balances(costs, names).items():
        print(f"{name:8} {pence / 100:+8.2f}")


if __name__ == "__main__":
    main()
`,
  "test_kitty.py": `import unittest

from kitty import balances, split


class KittyTest(unittest.TestCase):
    def test_an_even_split(self):
        self.assertEqual(split(900, 3), [300, 300, 300])

    def test_no_penny_is_lost(self):
        self.assertEqual(split(1000, 3), [334, 333, 333])

    def test_whoever_paid_is_owed(self):
        owed = balances([("Ailsa", 600)], ["Ailsa", "Ben"])
        self.assertEqual(owed, {"Ailsa": 300, "Ben": -300})
`,
  "costs.csv": `payer,item,pence
Ailsa,Train to Corrour,8640
Ben,Coal and kindling,1250
Chen,Food for two nights,4385
Ben,Map,1299
`,
};

/**
 * `budget` is what `budgetWorkbook` gave when the app was built.
 * The id makes two tabs that open at once add it once.
 */
export async function addSample(workspace: Workspace, budget: Uint8Array): Promise<void> {
  const files: { path: string; content: Uint8Array }[] = Object.entries(SAMPLE).map(([path, text]) => ({
    path,
    content: toBytes(text),
  }));
  files.push({ path: "budget.xlsx", content: budget });
  const changes = files.map((file) => ({ op: "write", ...file }) as const);
  await (await workspace.view()).land(changes, { id: "sample", reason: "Start from the sample project" });
}
