// Runs a command's handler, and turns however it ends into a message and an exit status.

import { resolve } from "node:path";
import type { Command } from "commander";
import { BothyError } from "../../worker/errors.ts";
import { harnessed, isPersonal } from "./harnessed.ts";
import { fullName, helpHint } from "./help.ts";
import { EXIT, type Handler } from "./invocation.ts";
import { printFailure } from "./output.ts";

/**
 * A commander action that imports its handler only when it runs, which keeps start-up short:
 * `.action(lazily(async () => (await import("./commands/log.ts")).log))`.
 */
export function lazily<Options>(
  load: () => Promise<Handler<Options>>,
  failureStatus: number = EXIT.failed,
): (this: Command) => Promise<void> {
  return async function () {
    const fail = (error: unknown): number => {
      const isUsage = error instanceof BothyError && error.code === "usage";
      printFailure(error, isUsage ? helpHint(this) : undefined);
      return isUsage ? EXIT.usage : failureStatus;
    };
    process.on("uncaughtException", (error) => process.exit(fail(error)));
    // Should its work wait for something that never comes, Node ends the process with this.
    process.exitCode = failureStatus;
    const { C: folder = ".", ...options } = this.optsWithGlobals();
    try {
      const agent = harnessed();
      const command = fullName(this).replace("bothy ", "");
      if (agent && isPersonal(command))
        throw new BothyError(
          "not-allowed",
          `Only a person may run \`bothy ${command}\`, and you are the agent ${agent.address}.`,
        );
      const handler = await load();
      process.exitCode = await handler({ folder: resolve(folder), args: this.args, options: options as Options & {} });
    } catch (error) {
      process.exitCode = fail(error);
    }
  };
}

/** For a flag that may be given many times. */
export const gather = (value: string, earlier: string[] = []): string[] => [...earlier, value];

/** A reader that stops early, as `head` does, is no failure, and must not cut short a change that is landing. */
export function tolerateClosedPipes(): void {
  for (const stream of [process.stdout, process.stderr]) {
    stream.on("error", (error: NodeJS.ErrnoException) => {
      if (error.code !== "EPIPE") throw error;
    });
  }
}
