// The tool that runs a bash script in the sandbox.

import { z } from "zod";
import { runCommand as runInSandbox } from "../../sandbox/run-command.ts";
import { resolvePath } from "../../workspace/paths.ts";
import type { View } from "../../workspace/view.ts";
import { type Redactor, SECRET_CHARACTERS } from "../secrets.ts";
import { defineTool, landed, MAX_RESULT_CHARACTERS, named, type ToolContext } from "../tool.ts";

const DEFAULT_TIMEOUT_SECONDS = 300;
const MAX_TIMEOUT_SECONDS = 3600;
/** Of each end of the output. The rest of a result's room is for what is said after it. */
const KEPT_CHARACTERS = MAX_RESULT_CHARACTERS * 0.4;

const IN_BACKGROUND = `log=$(mktemp /tmp/background-XXXX.log)
setsid bash -c "$1" </dev/null >"$log" 2>&1 &
echo "Started. Read its output with: cat $log. Stop it with: kill -- -$!"`;

/** Keeps both ends of the output: the first error is at one, and the summary at the other. */
class Output {
  #head = "";
  #tail = "";
  #characters = 0;

  add(text: string): void {
    const held = KEPT_CHARACTERS + SECRET_CHARACTERS;
    const room = held - this.#head.length;
    this.#head += text.slice(0, room);
    this.#tail = (this.#tail + text.slice(room)).slice(-held);
    this.#characters += text.length;
  }

  async shown({ cut }: Redactor): Promise<string> {
    const held = this.#head + this.#tail;
    const omitted = this.#characters - 2 * KEPT_CHARACTERS;
    if (omitted <= 0) return held.replace(/\n$/, "");
    const head = await cut(held, 0, KEPT_CHARACTERS);
    const tail = await cut(held, held.length - KEPT_CHARACTERS, held.length);
    return `${head}\n[${omitted} characters of output were cut here.]\n${tail.replace(/\n$/, "")}`;
  }
}

/** Only a command can be granted a secret file, since it uses what the other tools would only show. */
async function withSecrets({ view, rights, redactor }: ToolContext, wanted: string[], command: string): Promise<View> {
  for (const typed of wanted) {
    const name = await resolvePath(view, typed, false);
    if (!view.mayRead(name) && !(await rights.obtain({ kind: "secret", name }, command)))
      throw new Error(`Nothing ran: the person has not allowed ${name}. They can, with --allow-secret ${name}.`);
  }
  const granted = await rights.secrets();
  const readableSecrets = await Promise.all(granted.map((path) => view.resolve(path).catch(() => path)));
  await redactor.learn(readableSecrets);
  return readableSecrets.length > 0 ? view.startCommand({ readableSecrets }) : view;
}

export const runCommand = defineTool({
  name: "run_command",
  description:
    "Run a bash script in a Debian sandbox, in /workspace, with no input. " +
    "It reaches only the hosts that the person allows. " +
    "Each call starts a new shell. What it writes in /workspace counts as your change.",
  schema: z.object({
    command: z.string().min(1),
    timeout_seconds: z.number().positive().nullish().describe(`By default ${DEFAULT_TIMEOUT_SECONDS}`),
    background: z.boolean().nullish().describe("Return at once, and keep it running until your turn ends"),
    secret_files: z
      .array(z.string())
      .max(10)
      .nullish()
      .describe("Those that it must read, such as .env. The person is asked"),
  }),
  execute: async ({ command, timeout_seconds, background, secret_files }, context) => {
    const { receipt, signal, machine, variables, onOutput, rights } = context;
    const view = await withSecrets(context, secret_files ?? [], command);
    const started = await machine();
    if (!(await rights.network()).isOff) await context.goingOutside();
    const output = new Output();
    const listener = (decoder = new TextDecoder()): ((bytes: Uint8Array) => void) => {
      return (bytes) => {
        const text = decoder.decode(bytes, { stream: true });
        output.add(text);
        onOutput(text);
      };
    };
    const { exitCode, notices, landing } = await runInSandbox(
      started,
      view,
      {
        argv: background ? ["bash", "-c", IN_BACKGROUND, "bash", command] : ["bash", "-c", command],
        timeoutMs: Math.min(timeout_seconds ?? DEFAULT_TIMEOUT_SECONDS, MAX_TIMEOUT_SECONDS) * 1000,
        env: variables,
        askHost: async (wanted) => {
          const isAllowed = await rights.mayReach(wanted, command);
          if (isAllowed) await context.goingOutside();
          return isAllowed;
        },
        signal,
        onStdout: listener(),
        onStderr: listener(),
      },
      receipt,
    );
    const changed = landing && landed(landing, landing.paths.length > 0 ? `Changed ${named(landing.paths)}.` : "");
    const kept = landing?.keptInSandbox.filter((folder) => !/(__pycache__|_cache)$/.test(folder)) ?? [];
    const remarks = [
      ...notices,
      `Exit status ${exitCode}.`,
      changed?.text,
      kept.length > 0 && `What was written in ${named(kept)} stays in the sandbox.`,
    ];
    const text = [await output.shown(context.redactor), `[${remarks.filter(Boolean).join(" ")}]`]
      .filter(Boolean)
      .join("\n");
    return { text, isError: exitCode !== 0 || changed?.isError, landing };
  },
});
