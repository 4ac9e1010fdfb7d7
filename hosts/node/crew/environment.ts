// The environment of what runs on the host for an agent: its harness, and the checks and dev server that run its code.

import { PROVIDERS } from "../../../worker/agent/models/providers.ts";
import { TOKEN_VARIABLES } from "../git/tokens.ts";

const unset = (names: readonly string[]): NodeJS.ProcessEnv =>
  Object.fromEntries(names.map((name) => [name, undefined]));

/**
 * No token lets it push or merge unasked, and `bothy` does not take it for a person.
 * `agent` is as `harnessed` reads it.
 */
export const agentEnvironment = (agent: string): NodeJS.ProcessEnv => ({
  ...process.env,
  ...unset([...TOKEN_VARIABLES, "BOTHY_API_KEY"]),
  BOTHY_AGENT: agent,
});

/** A harness needs its provider's key. The code that it wrote does not. */
export const codeEnvironment = (): NodeJS.ProcessEnv => ({
  ...agentEnvironment("builder"),
  ...unset([...PROVIDERS.values()].flatMap(({ keyVariable }) => keyVariable ?? [])),
});
