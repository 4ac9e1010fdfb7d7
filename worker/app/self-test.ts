// Tries the ledger and the sandbox for real, in a workspace that is thrown away.

import { toBytes, toText } from "../core/bytes.ts";
import { runCommand } from "../sandbox/run-command.ts";
import type { Receipt } from "../workspace/receipts.ts";
import type { Landing, View } from "../workspace/view.ts";
import type { Context } from "./local-engine.ts";

export interface Check {
  readonly name: "commit" | "merge" | "conflict" | "command" | "undo" | "verify";
  readonly timeMs: number;
  /** Absent when it passed. */
  readonly failure?: string;
}

export interface SelfTest {
  readonly checks: readonly Check[];
  /** The modules that the translator made for the command. Absent when none could be run. */
  readonly translations?: number;
  readonly receipts: readonly Receipt[];
  readonly head?: string;
}

const FILE = "test.txt";
const COMMAND = `awk 'BEGIN { for (n = 1; n <= 200000; n++) sum += n; printf "%.0f\\n", sum }' > ${FILE}`;
const COMMAND_TIMEOUT_MS = 60_000;

function expectSame(found: unknown, wanted: unknown): void {
  if (found !== wanted) throw new Error(`It gave ${JSON.stringify(found)}, not ${JSON.stringify(wanted)}.`);
}

export async function selfTest({ device, sandboxes }: Context): Promise<SelfTest> {
  const workspace = await device.openScratch();
  const checks: Check[] = [];
  const check = async (name: Check["name"], work: () => Promise<void>): Promise<void> => {
    const startMs = performance.now();
    const failure = await work().then(
      () => undefined,
      (error: Error) => error.message,
    );
    checks.push({ name, failure, timeMs: performance.now() - startMs });
  };
  const textIn = async (view: View): Promise<string> => toText(await view.read(FILE, 0, 1024));
  const now = async (): Promise<string> => textIn(await workspace.view());
  const write = (view: View, text: string, reason: string): Promise<Landing> =>
    view.land([{ op: "write", path: FILE, content: toBytes(text) }], { reason });
  const reader = async (run: string): Promise<View> => {
    const view = await workspace.view({ author: { kind: "agent", name: "self-test", run } });
    await textIn(view);
    return view;
  };
  const MERGED = "ONE\ntwo\nTHREE\n";
  let translations: number | undefined;
  let head: string | undefined;

  await check("commit", async () =>
    expectSame((await write(await workspace.view(), "one\ntwo\nthree\n", "Write three lines")).outcome, "committed"),
  );
  const [early, late] = await Promise.all([reader("early"), reader("late")]);
  await check("merge", async () => {
    await write(await workspace.view(), "ONE\ntwo\nthree\n", "Change the first line");
    await write(early, "one\ntwo\nTHREE\n", "Change the last line, from an old copy");
    expectSame(await now(), MERGED);
  });
  await check("conflict", async () => {
    expectSame((await write(late, "1\ntwo\nthree\n", "Change the first line, from an old copy")).outcome, "proposed");
    expectSame(await now(), MERGED);
  });
  await check("command", async () => {
    const machine = await sandboxes.open({});
    try {
      const command = { argv: ["bash", "-c", COMMAND], timeoutMs: COMMAND_TIMEOUT_MS };
      await runCommand(machine, await workspace.view(), command, { reason: COMMAND });
      translations = await machine.translations();
      expectSame(await now(), "20000100000\n");
    } finally {
      await machine.close();
    }
  });
  await check("undo", async () => {
    await workspace.undo();
    expectSame(await now(), translations === undefined ? "ONE\ntwo\nthree\n" : MERGED);
  });
  await check("verify", async () => {
    const verification = await workspace.verify();
    head = verification.head;
    expectSame(verification.problems.join(" "), "");
  });
  const receipts = (await workspace.log()).toReversed();
  await workspace.close();
  return { checks, translations, receipts, head };
}
