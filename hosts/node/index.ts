// The library, for Node.

export { BothyError, type ErrorCode } from "../../worker/errors.ts";
export * from "../../worker/library.ts";
export { nodeAgentHost } from "./agent-host.ts";
export { loadCore } from "./core.ts";
export { Sandbox } from "./sandbox.ts";
export { nodeSandboxes } from "./sandboxes.ts";
export { type OpenOptions, openWorkspace } from "./workspace/open.ts";
