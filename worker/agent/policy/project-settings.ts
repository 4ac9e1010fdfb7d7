// The settings that a repository commits. Anyone may have written them, so most count only once the person trusts them.

import { toText } from "../../core/bytes.ts";
import type { CrewSettings } from "../../crew/settings.ts";
import { BothyError } from "../../errors.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import type { Mode } from "../journal.ts";
import type { ModelChoice } from "../models/providers.ts";
import type { Servers } from "../servers/settings.ts";
import { type Right, readDecision, writeDecision } from "./grants.ts";

export const SETTINGS_PATH = ".bothy/settings.json";
const MAX_SETTINGS_BYTES = 64 * 1024;
const TRUST_LOG = "trust";

export interface Settings {
  readonly with?: readonly string[];
  readonly mode?: Mode;
  readonly model?: ModelChoice;
  readonly rights?: readonly Right[];
  readonly mcpServers?: Servers;
  readonly crew?: CrewSettings;
}

export interface ProjectSettings {
  /** Of the file. Trust is given to exactly this, so any change asks again. */
  readonly digest: string;
  /** A sentence for each thing that needs trust. */
  readonly asks: readonly string[];
  readonly isTrusted: boolean;
  /** What counts now. */
  readonly inForce: Settings;
}

/** Undefined when the workspace has none. */
export async function projectSettings(workspace: Workspace): Promise<ProjectSettings | undefined> {
  const { peek } = await workspace.view();
  if ((await peek.stat(SETTINGS_PATH))?.kind !== "file") return undefined;
  const bytes = await peek.read(SETTINGS_PATH, 0, MAX_SETTINGS_BYTES);
  const { asksIn, parseSettings } = await import("./settings-format.ts");
  const settings = parseSettings(workspace.core, toText(bytes));
  const digest = workspace.core.sha256(bytes);
  const isTrusted = (await readDecision<string>(workspace, TRUST_LOG)) === digest;
  const checks = settings.crew?.checks;
  const harmless = {
    crew: checks && { checks },
    with: settings.with,
    mode: settings.mode === "automatic" ? undefined : settings.mode,
  };
  return { digest, asks: asksIn(settings), isTrusted, inForce: isTrusted ? settings : harmless };
}

/** `digest` names the settings that the person was shown. Undefined withdraws their trust. */
export async function trustSettings(workspace: Workspace, digest: string | undefined): Promise<void> {
  if (digest !== undefined && digest !== (await projectSettings(workspace))?.digest)
    throw new BothyError("untrusted", `${SETTINGS_PATH} has changed since it was shown.`);
  await writeDecision(workspace, TRUST_LOG, digest);
}
