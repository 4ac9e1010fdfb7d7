// Settles which harness and model an agent has.

import { isAssistant } from "../agent/models/providers.ts";
import { BothyError } from "../errors.ts";
import { HARNESSES, type HarnessChoice, type HarnessKind } from "./api.ts";
import { builtIn, hasNoModel } from "./built-in.ts";
import type { Context } from "./context.ts";
import type { Builder, Member } from "./member-record.ts";
import type { Harness } from "./ports.ts";

/** Only by the program's own name. A wrapper or an unknown command is not taken for any of them. */
export function kindOfCommand(command: string): HarnessKind {
  const [, quoted, bare] = /^\s*(?:\w+=\S*\s+)*(?:["']([^"']+)["']|(\S+))/.exec(command) ?? [];
  const program = (quoted ?? bare ?? "").replace(/^.*[\\/]/, "");
  return HARNESSES.find((kind) => kind === program && kind !== "built-in") ?? "custom";
}

const kindOf = ({ harness, command }: HarnessChoice): HarnessKind | undefined =>
  harness ?? (command ? kindOfCommand(command) : undefined);

export function harnessOf(context: Context, { harness, command }: Member["choice"]): Harness {
  return harness === "built-in" ? builtIn(context) : context.host.harness(harness, command);
}

/**
 * The first choice that names a harness wins.
 * A command or a model that was meant for another harness is never passed to it.
 */
export function choiceOf(
  { host }: Context,
  given: HarnessChoice,
  ...defaults: (HarnessChoice | undefined)[]
): Member["choice"] {
  const all = [given, ...defaults].filter((choice) => choice !== undefined);
  const harness = all.map(kindOf).find(Boolean) ?? "built-in";
  const fitting = all.filter((choice, index) => (kindOf(choice) ?? (index === 0 ? harness : "built-in")) === harness);
  const command = fitting.find((each) => each.command)?.command;
  const model = fitting.find((each) => each.model)?.model;
  if (harness === "built-in" && command) throw new BothyError("usage", "The built-in agent takes no command.");
  if (harness === "custom" && !command) throw new BothyError("usage", "A custom harness needs a command.");
  return { harness, command, model: harness === "built-in" ? host.model(model) : model };
}

/** A builder that was started before there was a model takes the one in the settings, and begins its phase again. */
export async function withLaterModel(context: Context, { choice: first, todo }: Builder): Promise<Partial<Builder>> {
  if (first.harness !== "built-in" || first.model) return {};
  const choice = choiceOf(context, first, (await context.host.settings()).builder);
  if (hasNoModel({ choice })) return {};
  await checkReady(context, choice);
  return { choice, session: undefined, turn: undefined, todo: todo ?? "prompt" };
}

/** Fails now, where the person is looking, for want of a key or a program. */
export async function checkReady(context: Context, choice: Member["choice"]): Promise<void> {
  harnessOf(context, choice);
  if (choice.harness === "built-in" && choice.model && !isAssistant(choice.model))
    await context.host.agent.connect(choice.model);
}
