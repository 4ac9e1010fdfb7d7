// What a host lends to an agent. With only the first two it still works, and says what it cannot do.

import type { GitHost } from "../ports/git.ts";
import type { Connection, Network } from "../ports/network.ts";
import type { SandboxPort } from "../sandbox/port.ts";
import type { Model } from "./model.ts";
import type { ModelChoice } from "./models/providers.ts";
import type { Scanners } from "./search/scanners.ts";
import type { ServerProgram } from "./servers/settings.ts";

export type ImageType = "image/png" | "image/jpeg";

/** It has no policy: the engine resolves, checks and dials, and only then asks for a page. */
export interface Web extends Pick<Network, "resolve" | "dial"> {
  /** One GET over this connection, with TLS if the address says so. It follows no redirect. */
  get(url: URL, connection: Connection, signal: AbortSignal): Promise<Response>;
}

/** Any transport of the MCP SDK fits. It is spelled out so that Bothy's types do not need that package installed. */
export interface ServerTransport {
  start(): Promise<void>;
  send(message: object): Promise<void>;
  close(): Promise<void>;
}

export interface AgentHost {
  readonly sandboxes: SandboxPort;
  /** The way to a model, with its key. It throws when there is none. */
  readonly connect: (choice: ModelChoice) => Model | Promise<Model>;
  /** The picture upright, no larger than `maxSide` pixels either way, and with nothing in the file but its pixels. */
  readonly redraw?: (image: Uint8Array, maxSide: number, type: ImageType) => Promise<Uint8Array>;
  /** Without them a search runs on the engine's own thread, where a pattern that backtracks cannot be stopped. */
  readonly scanners?: Scanners;
  readonly web?: Web;
  /** Without it, Git reaches no remote. */
  readonly git?: GitHost;
  /** Starts an MCP server on the host itself. */
  readonly startServer?: (program: ServerProgram, folder?: string) => Promise<ServerTransport>;
}
