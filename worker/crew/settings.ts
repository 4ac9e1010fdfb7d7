// The `crew` key of the settings, and what trusting a repository's would allow.

import { z } from "zod";
import { APIS, THINKING } from "../agent/models/providers.ts";
import { FORGE_KINDS } from "../forges/forge.ts";
import { HARNESSES, type HarnessChoice } from "./api.ts";

const line = z.string().min(1).max(4096);
const price = z.number().nonnegative();

const MODEL = z.strictObject({
  model: line,
  baseUrl: line.optional(),
  api: z.enum(APIS).optional(),
  thinking: z.enum(THINKING).optional(),
  price: z
    .strictObject({ input: price, output: price, cacheRead: price.optional(), cacheWrite: price.optional() })
    .optional(),
  contextTokens: z.int().positive().optional(),
});

export const CHOICE = z.strictObject({
  harness: z.enum(HARNESSES).optional(),
  command: line.optional(),
  model: z.preprocess((given) => (typeof given === "string" ? { model: given } : given), MODEL).optional(),
});

const SERVICE = z.strictObject({
  kind: z.enum(FORGE_KINDS),
  url: z.url({ protocol: /^https?$/ }).optional(),
  project: line.optional(),
});

export const CREW_SETTINGS = z
  .strictObject({
    builder: CHOICE,
    architect: CHOICE,
    reviewers: z.array(CHOICE).max(8),
    protocol: line,
    maxBuilders: z.int().min(1).max(200),
    /** In the sandbox. */
    checks: z.array(line),
    hostChecks: z.array(line),
    setup: z.array(line),
    devServer: line,
    forge: SERVICE.or(z.literal(false)),
    /** Where the issues are, if not with the forge. */
    tracker: SERVICE,
  })
  .partial();

export type CrewSettings = z.output<typeof CREW_SETTINGS>;

export function crewAsks(settings: CrewSettings): string[] {
  const {
    builder,
    architect,
    reviewers = [],
    hostChecks = [],
    setup = [],
    devServer,
    forge,
    tracker,
    protocol,
    maxBuilders,
  } = settings;
  const agents = (role: string, choice: HarnessChoice | undefined): string[] => {
    const { harness, command, model } = choice ?? {};
    const words = [
      harness,
      command && `the host command \`${command}\``,
      model && [model.model, model.baseUrl].filter(Boolean).join(" at "),
    ];
    return choice ? [`Use for ${role}: ${words.filter(Boolean).join(", ")}`] : [];
  };
  return [
    ...[...setup, ...hostChecks, ...(devServer ? [devServer] : [])].map(
      (command) => `Run on this computer, in a builder's worktree: ${command}`,
    ),
    ...agents("builders", builder),
    ...agents("architects", architect),
    ...reviewers.flatMap((reviewer) => agents("reviews", reviewer)),
    ...[forge, tracker].flatMap((each) =>
      each ? `Send your ${each.kind} token to ${each.url ?? "its usual address"}` : [],
    ),
    ...(protocol ? [`Have builders follow the protocol ${protocol}`] : []),
    ...(maxBuilders ? [`Run ${maxBuilders} builders at once`] : []),
  ];
}
