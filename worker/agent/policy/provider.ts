// A conversation holds what its agent has read, so the person is asked before another service gets it.

import { randomHex } from "../../core/bytes.ts";
import { BothyError } from "../../errors.ts";
import type { Entry } from "../journal.ts";
import { endpointOf, isAssistant, type ModelChoice } from "../models/providers.ts";
import type { AskPerson } from "./rights.ts";

/** The built-in assistant sends nothing anywhere. */
const serviceOf = (choice: ModelChoice): string[] =>
  isAssistant(choice) ? [] : [new URL(endpointOf(choice).baseUrl).host];

/** Throws unless the service has had this conversation before, is its first, or the person agrees. */
export async function checkProvider(
  journal: readonly Entry[],
  choice: ModelChoice,
  ask: AskPerson | undefined,
  signal: AbortSignal,
): Promise<void> {
  const earlier = journal.flatMap((entry) => ("model" in entry ? serviceOf(entry.model) : []));
  const [name] = serviceOf(choice);
  if (name === undefined || earlier.length === 0 || earlier.includes(name)) return;
  const former = `This conversation was with ${earlier.at(-1)}`;
  const question = `${former}. Send it, and what it holds of your files, to ${name}?`;
  const right = { kind: "provider", name } as const;
  if (await ask?.({ id: randomHex(4), right, question, scopes: ["conversation"] }, signal)) return;
  throw new BothyError("other-provider", `${former}, and nothing has been sent to ${name}.`);
}
