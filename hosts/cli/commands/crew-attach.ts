// `bothy crew attach`: an agent's terminal, with its scrollback.
// A program there takes keys, and any other agent whole lines.

import { clearLine, createInterface, cursorTo } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import type { CrewApi, TerminalOutput } from "../../../worker/crew/api.ts";
import { crewOn } from "../../../worker/crew/api.ts";
import { BothyError } from "../../../worker/errors.ts";
import { findBackgroundHub, servedInBackground } from "../../hub/background.ts";
import { mainCheckoutOf } from "../../node/crew/git.ts";
import { crewAt } from "../crew.ts";
import { EXIT, type Invocation } from "../invocation.ts";
import { notice, printFailure } from "../output.ts";
import { report } from "./crew.ts";

const LEAVE = "\x1d";
const RETRY_MS = 500;

interface Keyboard {
  show(text: string): void;
  close(): void;
}

function rawKeyboard(crew: () => CrewApi, name: string, leave: () => void): Keyboard {
  const { stdin, stdout } = process;
  let last: Promise<unknown> = Promise.resolve();
  const type = (input: object): void => {
    last = last.then(() => crew().type({ name, ...input })).catch(printFailure);
  };
  const onKeys = (keys: string): void => (keys.includes(LEAVE) ? leave() : type({ keys }));
  const onResize = (): void => type({ size: { columns: stdout.columns, rows: stdout.rows } });
  stdin.setRawMode(true).setEncoding("utf8").on("data", onKeys).resume();
  stdout.on("resize", onResize);
  onResize();
  return {
    show: (text) => void stdout.write(text),
    close: () => {
      stdin.setRawMode(false).off("data", onKeys).pause();
      stdout.off("resize", onResize);
    },
  };
}

/** Output goes above the line that is being typed, a whole line at a time, so the typing is kept. */
function lineKeyboard(crew: () => CrewApi, to: string, leave: () => void): Keyboard {
  const lines = createInterface({ input: process.stdin, output: process.stdout, prompt: `${to}> ` });
  const onKeys = (keys: Buffer | string): unknown => keys.includes(LEAVE) && leave();
  let rest = "";
  process.stdin.on("data", onKeys);
  lines.on("close", leave).on("SIGINT", leave);
  lines.on("line", (text) =>
    Promise.resolve(text.trim() && crew().send({ to, text }))
      .catch(printFailure)
      .finally(() => lines.prompt(true)),
  );
  return {
    show: (text) => {
      const whole = rest + text;
      rest = whole.slice(whole.lastIndexOf("\n") + 1);
      cursorTo(process.stdout, 0);
      clearLine(process.stdout, 0);
      process.stdout.write(whole.slice(0, whole.length - rest.length));
      lines.prompt(true);
    },
    close: () => {
      process.stdin.off("data", onKeys);
      lines.off("close", leave).close();
    },
  };
}

export async function attach(invocation: Invocation): Promise<number> {
  const { folder, args, options } = invocation;
  const name = args[0] ?? "architect:main";
  let crew = await crewAt(folder);
  let output = await crew.terminal({ name });
  if (options.json || !process.stdin.isTTY || !process.stdout.isTTY)
    return report(invocation, output, ({ text }) => process.stdout.write(text));

  const { workspace } = await servedInBackground(await mainCheckoutOf(folder));
  const leave = (): void => {
    keyboard.close();
    notice("");
    process.exit(EXIT.done);
  };
  const keyboardFor = ({ isRaw }: TerminalOutput): Keyboard =>
    (isRaw ? rawKeyboard : lineKeyboard)(() => crew, name, leave);
  notice("Ctrl-] leaves, and the agent works on.");
  let keyboard = keyboardFor(output);
  for (;;) {
    if (output.text || output.offset === 0) keyboard.show(output.text);
    const next = await crew
      .terminal({ name, offset: output.offset })
      .catch(async (error: unknown) => {
        if (!(error instanceof BothyError && ["no-hub", "unknown-token"].includes(error.code))) throw error;
        // The hub may be restarting, with a new token.
        const client = await sleep(RETRY_MS).then(findBackgroundHub);
        crew = client ? crewOn(client, workspace.id) : crew;
        return { ...output, text: "" };
      })
      .catch((error: unknown) => {
        keyboard.close();
        throw error;
      });
    if (next.isRaw !== output.isRaw) {
      keyboard.close();
      keyboard = keyboardFor(next);
    }
    output = next;
  }
}
