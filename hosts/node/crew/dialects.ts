// How each maker's program is started without a terminal, resumed, and understood. None is given another's arguments.

import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import type { HarnessKind } from "../../../worker/crew/api.ts";
import { quoted } from "./kept.ts";

export interface Launch {
  readonly role: string;
  readonly model: string | undefined;
  /** To resume. */
  readonly session: string | undefined;
  readonly isReadOnly: boolean;
  /** An architect has none. */
  readonly worktree: string | undefined;
  /** The guard, as a program and its arguments. */
  readonly guard: readonly string[];
  /** The crew's tools as an MCP server. A reviewer has none. */
  readonly tools:
    | { readonly command: string; readonly args: readonly string[]; readonly env_vars: readonly string[] }
    | undefined;
  /** Writes a file, and gives its path. */
  file(name: string, text: string): string;
}

export interface Heard {
  readonly session?: string;
  /** Words of its reply. With `isWhole` they replace those before them. */
  readonly text?: string;
  readonly isWhole?: boolean;
  readonly call?: string;
  readonly tokens?: number;
  readonly cost?: number;
  readonly failure?: string;
}

// biome-ignore lint/suspicious/noExplicitAny: another program's JSON, read field by field
type Event = any;

export interface Dialect {
  /** The prompt goes to its standard input. */
  launch(launch: Launch): { readonly args: readonly string[]; readonly env?: NodeJS.ProcessEnv };
  hear(event: Event): Heard[];
  /** It reports this for the whole conversation, with the turns before a resume. */
  readonly runningTotal?: "tokens" | "cost";
  /** What it says when the conversation to resume is gone. */
  readonly forgotten: RegExp;
}

const flag = (name: string, value: string | undefined): string[] => (value === undefined ? [] : [name, value]);

function callOf(tool: string, input: Event): Heard {
  return {
    call: `${tool} ${String(input?.command ?? input?.file_path ?? input?.filePath ?? input?.pattern ?? "").split("\n")[0]}`,
  };
}

/** Any other status would let the tool run. */
const hookOf = (guard: Launch["guard"]): object[] => [
  { matcher: ".*", hooks: [{ type: "command", command: `${guard.map(quoted).join(" ")} || exit 2` }] },
];

const claude: Dialect = {
  launch: ({ role, model, session, guard }) => ({
    args: [
      ...[
        "-p",
        "--output-format",
        "stream-json",
        "--verbose",
        "--append-system-prompt",
        role,
        ...flag("--model", model),
      ],
      // Nothing that needs permission runs unless the guard grants it, so a guard that hangs refuses too.
      ...["--permission-mode", "dontAsk", "--settings", JSON.stringify({ hooks: { PreToolUse: hookOf(guard) } })],
      ...(session ? ["--resume", session, "--system-prompt-snapshot", "off"] : ["--session-id", randomUUID()]),
    ],
  }),
  hear: ({ type, subtype, session_id: session, message, usage = {}, ...rest }) => {
    if (type === "system" && subtype === "init") return [{ session }];
    if (type === "assistant")
      return message.content.map((part: Event) =>
        part.type === "tool_use" ? callOf(part.name, part.input) : { text: part.text, isWhole: true },
      );
    if (type !== "result") return [];
    const counts = [
      usage.input_tokens,
      usage.cache_read_input_tokens,
      usage.cache_creation_input_tokens,
      usage.output_tokens,
    ];
    const failure = rest.is_error ? (rest.result ?? rest.errors?.join(" ") ?? subtype) : undefined;
    return [{ tokens: counts.reduce((sum, count = 0) => sum + count, 0), cost: rest.total_cost_usd, failure }];
  },
  runningTotal: "cost",
  forgotten: /No conversation found/i,
};

/** By default it gives up after a minute, and a merge on a forge or a consultation takes longer. */
const TOOL_SECONDS = 3600;

const toml = (value: unknown): string =>
  value?.constructor === Object
    ? `{${Object.entries(value).map(([key, inner]) => `${key}=${toml(inner)}`)}}`
    : JSON.stringify(value);

/** Its own sandbox keeps its writes in the worktree, and its commands off the network and so away from the hub. */
const codex: Dialect = {
  launch: ({ role, model, session, isReadOnly, tools }) => {
    const settings = {
      developer_instructions: role,
      approval_policy: "never",
      sandbox_mode: isReadOnly ? "read-only" : "workspace-write",
      ...(tools && {
        "mcp_servers.crew": { ...tools, default_tools_approval_mode: "approve", tool_timeout_sec: TOOL_SECONDS },
      }),
    };
    const set = Object.entries(settings).flatMap(([name, value]) => ["-c", `${name}=${toml(value)}`]);
    return {
      args: [...set, "exec", ...(session ? ["resume", session] : []), "--json", ...flag("--model", model), "-"],
    };
  },
  hear: ({ type, thread_id: session, item, usage, error }) => {
    if (type === "thread.started") return [{ session }];
    if (type === "turn.completed") return [{ tokens: usage.input_tokens + usage.output_tokens }];
    if (type === "turn.failed") return [{ failure: error.message }];
    if (type !== "item.completed" || item.type === "reasoning" || item.type === "error") return [];
    return [item.type === "agent_message" ? { text: item.text, isWhole: true } : callOf(item.tool ?? item.type, item)];
  },
  runningTotal: "tokens",
  forgotten: /no rollout found|(session|thread).* not found|no saved session/i,
};

/** It takes hooks only from a project or from files that root owns, so they go in the worktree, hidden from Git. */
function guardGemini(worktree: string, guard: Launch["guard"]): void {
  const [settings, ignored] = ["settings.json", ".gitignore"].map((name) => join(worktree, ".gemini", name)) as [
    string,
    string,
  ];
  const own = "/settings.json\n/.gitignore\n";
  // A project's own stay as they are. The program's file tools keep to its folder even without the guard.
  if (existsSync(ignored) ? readFileSync(ignored, "utf8") !== own : existsSync(settings)) return;
  mkdirSync(dirname(settings), { recursive: true });
  writeFileSync(ignored, own);
  writeFileSync(settings, JSON.stringify({ hooks: { BeforeTool: hookOf(guard) } }));
}

const gemini: Dialect = {
  launch: ({ role, model, session, isReadOnly, guard, worktree, file }) => {
    if (worktree && !isReadOnly) guardGemini(worktree, guard);
    // With nobody to ask, its default mode has no tools that write or run.
    const mode = isReadOnly ? ["default", "--allowed-tools", "run_shell_command(bothy crew)"] : ["yolo"];
    const resumed = session ? ["--resume", session] : ["--session-id", randomUUID()];
    // It replaces the program's own system prompt.
    const prompt = `${role}\n\nWork through your tools. Read a file before you change it, and check your work by running it.\n`;
    return {
      args: [
        "--prompt",
        "",
        "--output-format",
        "stream-json",
        "--skip-trust",
        "--approval-mode",
        ...mode,
        ...flag("--model", model),
        ...resumed,
      ],
      env: { GEMINI_SYSTEM_MD: file("role.md", prompt), GEMINI_CLI_TRUST_WORKSPACE: "true" },
    };
  },
  hear: ({ type, session_id: session, role, content, tool_name: tool, parameters, status, stats, error }) => {
    if (type === "init") return [{ session }];
    if (type === "message" && role === "assistant") return [{ text: content }];
    if (type === "tool_use") return [callOf(tool, parameters)];
    return type === "result"
      ? [{ tokens: stats?.total_tokens, failure: status === "error" ? (error?.message ?? "It failed.") : undefined }]
      : [];
  },
  forgotten: /Invalid session identifier|No previous sessions/i,
};

const pluginOf = ([program, ...args]: Launch["guard"]): string => `import { execFileSync } from "node:child_process";
export const Guard = async () => ({
  "tool.execute.before": async ({ tool }, { args }) => {
    const input = JSON.stringify({ tool_name: tool, tool_input: args });
    try { execFileSync(${JSON.stringify(program)}, ${JSON.stringify(args)}, { input, stdio: "pipe" }); }
    catch (error) { throw new Error(String(error.stderr || error.message)); }
  },
});
`;

const opencode: Dialect = {
  launch: ({ role, model, session, isReadOnly, guard, file }) => {
    const own = JSON.parse(process.env.OPENCODE_CONFIG_CONTENT ?? "{}");
    const permission = { edit: isReadOnly ? "deny" : "allow", bash: "allow" };
    const config = {
      ...own,
      instructions: [...(own.instructions ?? []), file("role.md", role)],
      plugin: [...(own.plugin ?? []), pathToFileURL(file("guard.js", pluginOf(guard))).href],
      agent: { ...own.agent, bothy: { mode: "primary", permission } },
    };
    const args = [
      "run",
      "--format",
      "json",
      "--agent",
      "bothy",
      ...flag("--model", model),
      ...flag("--session", session),
    ];
    return { args, env: { OPENCODE_CONFIG_CONTENT: JSON.stringify(config) } };
  },
  hear: ({ type, sessionID: session, part, error }) => {
    if (type === "text") return [{ text: part.text, isWhole: true }];
    if (type === "tool_use") return [callOf(part.tool, part.state?.input)];
    if (type === "step_finish") {
      // It counts cached and reasoning tokens apart from the others.
      const { input, output, reasoning = 0, cache: { read = 0, write = 0 } = {} } = part.tokens;
      return [{ tokens: input + output + reasoning + read + write, cost: part.cost }];
    }
    return [type === "error" ? { failure: error.data?.message ?? error.name } : { session }];
  },
  forgotten: /Session not found|NotFoundError/i,
};

export const DIALECTS: Readonly<Record<Exclude<HarnessKind, "built-in" | "custom">, Dialect>> = {
  claude,
  codex,
  gemini,
  opencode,
};
