// Other makers' agent programs use the tools of `bothy mcp`, each driven by a scripted model.

import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { networkInterfaces } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import type { Api } from "../../worker/agent/models/providers.ts";
import { bothyIn } from "../support/bothy.ts";
import { preparedEnvironments } from "../support/environments.ts";
import { listen } from "../support/listen.ts";
import { findProgram, lacks } from "../support/programs.ts";
import { type Call, eventsOf } from "../support/replies.ts";
import { scratchFolder } from "../support/scratch.ts";

const CALLS: Call[] = [
  ["edit_file", { path: "f", old_text: "old", new_text: "new" }],
  ["run_command", { command: "cat .env; tr a-z A-Z < f > g" }],
];
const environments = await preparedEnvironments();
const isCutOff = Object.values(networkInterfaces()).every((addresses) => addresses.every(({ internal }) => internal));

const lacksPeer = (name: string, from: string) =>
  lacks(isCutOff, "unshare and ip, on Linux with user namespaces,") ||
  lacks(findProgram(name), `${from} from npm, with ${name} on PATH,`) ||
  environments.isLacking;

/** `argsFor` gets the model's address, and how to start `bothy mcp`. */
async function drive(
  name: string,
  api: Api,
  callOf: (call: Call, request: string) => Call,
  argsFor: (url: string, server) => string[],
) {
  const bothy = bothyIn({ f: "old\n", ".env": "TOKEN=tr0ub4dor-3\n" });
  const requests: string[] = [];
  const { url } = await listen(async (request, response) => {
    const body = await text(request);
    // These programs also ask for a title, a count of tokens and the like.
    const round = body.includes("edit_file") && !request.url.includes("count_tokens") ? requests.push(body) : 0;
    const call = CALLS[round - 1];
    response
      .writeHead(200, { "content-type": "text/event-stream" })
      .end(eventsOf(api, call && callOf(call, body), `call_${round}`));
  });
  const { cwd, ...server } = bothy.launch(["-C", bothy.folder, "mcp", "--yes"], environments.variables);
  const env = {
    PATH: process.env.PATH,
    HOME: scratchFolder(),
    ANTHROPIC_BASE_URL: url,
    ANTHROPIC_API_KEY: "dummy",
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    DUMMY_KEY: "dummy",
  };
  const child = spawn(findProgram(name), argsFor(url, JSON.parse(JSON.stringify(server))), {
    cwd,
    env,
    stdio: ["ignore", "pipe", "pipe"],
  });
  onTestFinished(() => void child.kill());
  const said = (await Promise.all([text(child.stdout), text(child.stderr)])).join("\n");

  expect(requests, said).toHaveLength(CALLS.length + 1);
  expect(requests.at(-1)).toMatch(/Edited f\..*\.env: Permission denied/s);
  expect(requests.join()).not.toContain("tr0ub4dor");
  expect(readFileSync(join(cwd, "g"), "utf8")).toBe("NEW\n");
  const [receipt] = JSON.parse((await bothy.run(["why", "g", "--json"])).stdout);
  expect(receipt.author).toMatchObject({ kind: "agent", name: expect.stringContaining(name) });
  await bothy.run(["undo"]);
  expect(readFileSync(join(cwd, "f"), "utf8")).toBe("old\n");
}

test.skipIf(lacksPeer("claude", "@anthropic-ai/claude-code"))("claude edits and runs through Bothy's gates", () =>
  drive(
    "claude",
    "messages",
    ([name, input]) => [`mcp__bothy__${name}`, input],
    (_, bothy) => [
      "-p",
      "Work",
      "--allowedTools",
      "mcp__bothy",
      "--strict-mcp-config",
      "--mcp-config",
      JSON.stringify({ mcpServers: { bothy } }),
    ],
  ),
);

const toml = (value: unknown) =>
  value?.constructor === Object
    ? `{${Object.entries(value).map(([key, inner]) => `${key}=${toml(inner)}`)}}`
    : JSON.stringify(value);

test.skipIf(lacksPeer("codex", "@openai/codex"))("codex edits and runs through Bothy's gates", () =>
  drive(
    "codex",
    "responses",
    ([name, input], request) => [
      name,
      input,
      JSON.parse(request).tools.find(({ name }) => name?.includes("bothy")).name,
    ],
    (url, bothy) => {
      const settings = {
        model: "mock",
        model_provider: "mock",
        "model_providers.mock": { name: "mock", base_url: `${url}/v1`, env_key: "DUMMY_KEY", wire_api: "responses" },
        "mcp_servers.bothy": { ...bothy, required: true, default_tools_approval_mode: "approve" },
      };
      const flags = Object.entries(settings).flatMap(([name, value]) => ["-c", `${name}=${toml(value)}`]);
      return ["exec", "--json", "--skip-git-repo-check", ...flags, "Work"];
    },
  ),
);
