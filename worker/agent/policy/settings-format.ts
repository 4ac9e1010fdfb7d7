// Reads a repository's settings file, and says in words what trusting it would allow.

import { z } from "zod";
import type { Core } from "../../core/core.ts";
import { CREW_SETTINGS, crewAsks } from "../../crew/settings.ts";
import { checkName } from "../../environments/catalog.ts";
import { BothyError } from "../../errors.ts";
import { APIS, endpointOf, THINKING } from "../models/providers.ts";
import { checkServers, describeServer } from "../servers/settings.ts";
import { checkRight, RIGHT_KINDS, rightsOf } from "./grants.ts";
import { SETTINGS_PATH, type Settings } from "./project-settings.ts";
import { ACTIONS } from "./table.ts";

const FORMAT = z.strictObject({
  with: z.array(z.string()).optional(),
  mode: z.enum(["read-only", "review", "automatic"]).optional(),
  model: z.string().optional(),
  baseUrl: z.string().optional(),
  api: z.enum(APIS).optional(),
  thinking: z.enum(THINKING).optional(),
  allow: z.partialRecord(z.enum(RIGHT_KINDS), z.array(z.string())).optional(),
  mcpServers: z.unknown().optional(),
  crew: CREW_SETTINGS.optional(),
  /** The layered settings check these themselves. */
  hub: z.unknown().optional(),
  hooks: z.unknown().optional(),
});

export function parseSettings(core: Core, text: string): Settings {
  try {
    const json = text.replace(/^\ufeff/, "").trim() || "{}";
    // A repeated key could make what a person reads in the file differ from what counts.
    core.scanJson(json);
    const {
      with: names,
      mode,
      model,
      baseUrl,
      api,
      thinking,
      allow,
      mcpServers,
      crew,
    } = FORMAT.parse(JSON.parse(json));
    const choice = model === undefined ? undefined : { model, baseUrl, api, thinking };
    if (choice) endpointOf(choice);
    const rights = RIGHT_KINDS.flatMap((kind) => rightsOf(kind, allow?.[kind]).map(checkRight));
    return { with: names?.map(checkName), mode, model: choice, rights, mcpServers: checkServers(mcpServers), crew };
  } catch (cause) {
    const why =
      cause instanceof z.ZodError ? z.prettifyError(cause).replace(/^✖ |\n\s*→/gm, "") : (cause as Error).message;
    throw new BothyError("bad-settings", `${SETTINGS_PATH} cannot be used: ${why}`, { cause });
  }
}

export function asksIn({ mode, model, rights = [], mcpServers = {}, crew = {} }: Settings): string[] {
  return [
    ...(mode === "automatic" ? ["Land changes without your review"] : []),
    ...(model ? [`Send your files, and your key for it, to ${model.model} at ${endpointOf(model).root}`] : []),
    ...rights.map(({ kind, name }) => `${ACTIONS[kind]}: ${name}`),
    ...Object.entries(mcpServers).map(([name, server]) => `Use the MCP server ${name}: ${describeServer(server)}`),
    ...crewAsks(crew),
  ];
}
