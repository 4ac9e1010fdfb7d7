// What happens between pressing Send and the engine being given the task.

import { type AttachedFile, MAX_ATTACHED_BYTES } from "../../worker/agent/attachments.ts";
import { type Entry, settingsIn } from "../../worker/agent/journal.ts";
import { endpointOf, isAssistant, type ModelChoice } from "../../worker/agent/models/providers.ts";

const hostOf = (choice: ModelChoice | undefined): string | undefined =>
  choice && !isAssistant(choice) ? new URL(endpointOf(choice).baseUrl).host : undefined;

/** A conversation holds what its agent has read, so the person is asked before another service gets it. */
export function maySendTo(model: ModelChoice | undefined, journal: readonly Entry[]): boolean {
  const [former, next] = [hostOf(settingsIn(journal)?.model), hostOf(model)];
  if (!former || !next || former === next) return true;
  return confirm(`This conversation was with ${former}. Send it, and the files that it has read, to ${next}?`);
}

export async function readAttached(file: File): Promise<AttachedFile> {
  if (file.size > MAX_ATTACHED_BYTES) throw new Error(`${file.name} cannot be attached: it is over 32 MiB.`);
  return { name: file.name, bytes: new Uint8Array(await file.arrayBuffer()) };
}
