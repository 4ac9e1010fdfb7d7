// The library, for browsers.

export { BothyError, type ErrorCode } from "../../worker/errors.ts";
export * from "../../worker/library.ts";
export { browserAgentHost } from "./agent-host.ts";
export { loadCore } from "./core.ts";
export { offlineEnvironments } from "./environments.ts";
export { type OpenOptions, openWorkspace } from "./open-workspace.ts";
export { Sandbox } from "./sandbox.ts";
export { browserSandboxes } from "./sandboxes.ts";
