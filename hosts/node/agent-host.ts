// What Node lends to an agent. Each part loads its code only when it is first used.

import { availableParallelism } from "node:os";
import { Worker } from "node:worker_threads";
import type { AgentHost } from "../../worker/agent/host.ts";
import { type StartThread, threadedScanners } from "../../worker/agent/search/scanners.ts";
import { onDemand } from "../../worker/app/on-demand.ts";
import { connect } from "./models.ts";
import { nodeNetwork } from "./network.ts";
import { nodeSandboxes } from "./sandboxes.ts";

const MAX_SEARCH_THREADS = 8;

const startThread: StartThread = (onFindings, onError) => {
  // This file and its bundle both lie two folders below the package's root.
  const worker = new Worker(new URL("../../dist/node/search-worker.js", import.meta.url), { execArgv: [] });
  worker.on("message", onFindings).on("error", onError).unref();
  return { post: (batch) => worker.postMessage(batch), terminate: () => void worker.terminate() };
};

export const nodeAgentHost: AgentHost = {
  sandboxes: nodeSandboxes,
  connect,
  scanners: threadedScanners(startThread, Math.min(availableParallelism(), MAX_SEARCH_THREADS), true),
  web: {
    resolve: nodeNetwork.resolve,
    dial: nodeNetwork.dial,
    get: async (...request) => (await import("./web.ts")).get(...request),
  },
  git: onDemand(async () => (await import("./git/host.ts")).gitHostWith()),
  redraw: async (image, maxSide, type) => {
    const { default: sharp } = await import("sharp");
    const fitted = sharp(image).rotate().resize(maxSide, maxSide, { fit: "inside", withoutEnlargement: true });
    return (
      type === "image/png" ? fitted.png() : fitted.flatten({ background: "white" }).jpeg({ quality: 85 })
    ).toBuffer();
  },
  startServer: async ({ command, args = [], env }, cwd) => {
    const { StdioClientTransport } = await import("@modelcontextprotocol/sdk/client/stdio.js");
    // It gets `env` and a few variables such as PATH and HOME, and so none of the person's keys.
    return new StdioClientTransport({ command, args: [...args], env, cwd, stderr: "ignore" });
  },
};
