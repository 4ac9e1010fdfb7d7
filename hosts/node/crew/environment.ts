// The environment of what runs on the host for an agent: its harness, and the checks and dev server that run its code.

import { TOKEN_VARIABLES } from "../git/tokens.ts";

/** No token lets it push or merge unasked, and `bothy` does not take it for a person. `agent` is as `harnessed` reads it. */
export const agentEnvironment = (agent = "builder"): NodeJS.ProcessEnv => ({
  ...process.env,
  ...Object.fromEntries([...TOKEN_VARIABLES, "BOTHY_API_KEY"].map((name) => [name, undefined])),
  BOTHY_AGENT: agent,
});
