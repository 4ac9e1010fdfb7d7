// Each of four makers' agent programs is a builder.
// It does a task, is resumed, and starts afresh when its conversation is gone.

import { existsSync, readdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { describe, expect, test } from "vitest";
import { eventually, repositoryWith } from "../crew/crew.ts";
import { listen } from "../support/listen.ts";
import { findProgram, lacks } from "../support/programs.ts";
import { type Call, eventsOf } from "../support/replies.ts";

function geminiEvents(call: Call | undefined) {
  const parts = [call ? { functionCall: { name: call[0], args: call[1] } } : { text: "Done." }];
  const candidates = [{ content: { role: "model", parts }, finishReason: "STOP" }];
  const usageMetadata = { promptTokenCount: 10, totalTokenCount: 15 };
  return `data: ${JSON.stringify({ candidates, usageMetadata })}\n\n`;
}

const PROGRAMS = {
  claude: {
    api: "messages",
    write: (file_path) => ["Write", { file_path, content: "two\n" }],
    tell: ["Bash", { command: "bothy crew send architect Ready" }],
    env: (url) => ({
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: "dummy",
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    }),
    history: ".claude/projects",
  },
  codex: {
    api: "responses",
    write: (path) => ["exec_command", { cmd: `echo two > '${path}'` }],
    tell: ["crew_send", { to: "architect", text: "Ready" }, "mcp__crew"],
    command: (url) =>
      [
        "codex -c model_provider=m",
        `-c 'model_providers.m={name="m",base_url="${url}/v1",env_key="DUMMY_KEY",wire_api="responses"}'`,
        "-c sandbox_workspace_write.exclude_slash_tmp=true",
      ].join(" "),
    env: () => ({ DUMMY_KEY: "dummy" }),
    model: "mock",
    history: ".codex",
  },
  gemini: {
    write: (file_path) => ["write_file", { file_path, content: "two\n" }],
    tell: ["run_shell_command", { command: "bothy crew send architect Ready" }],
    env: (url) => ({ GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: "dummy" }),
    files: { ".gemini/settings.json": '{"security":{"auth":{"selectedType":"gemini-api-key"}}}' },
    model: "gemini-2.5-flash",
    history: ".gemini/tmp",
  },
  opencode: {
    api: "chat",
    write: (filePath) => ["write", { filePath, content: "two\n" }],
    tell: ["bash", { command: "bothy crew send architect Ready", description: "Tell" }],
    env: (url) => ({
      OPENCODE_DISABLE_MODELS_FETCH: "1",
      // With a plugin, it tries to install the types for plugins.
      npm_config_offline: "true",
      OPENCODE_CONFIG_CONTENT: JSON.stringify({
        provider: {
          m: {
            npm: "@ai-sdk/openai-compatible",
            options: { baseURL: `${url}/v1`, apiKey: "dummy" },
            models: { mock: {} },
          },
        },
      }),
    }),
    model: "m/mock",
    history: ".local/share/opencode",
  },
};

describe.each(Object.entries(PROGRAMS))("%s", (harness, program) => {
  const isLacking =
    lacks(process.env.BOTHY_TEST_CUT_OFF, "unshare and ip, on Linux with user namespaces,") ||
    lacks(findProgram(harness), `${harness} from npm`);
  test.skipIf(isLacking)(
    "does a task under the guard, through a crash of the hub, and resumes",
    { timeout: 400_000 },
    async () => {
      const requests: string[] = [];
      let [calls, isCrashed] = [[] as Call[], false];
      const { url } = await listen(async (request, response) => {
        const body = await text(request);
        // These programs also ask for a title, a count of tokens and the like.
        const round =
          body.includes("a builder in a crew") && body.includes('"tools"') && !/count_?tokens/i.test(request.url)
            ? requests.push(body)
            : 0;
        if (round === 1) await eventually(() => isCrashed).toBe(true);
        const call = calls[round - 1];
        response
          .writeHead(200, { "content-type": "text/event-stream" })
          .end(program.api ? eventsOf(program.api, call, `call_${round}`) : geminiEvents(call));
      });
      const { crew, start, crash, reaches, settings, folder, home, put, read, builder } = repositoryWith(
        {},
        program.env(url),
      );
      for (const [path, content] of Object.entries(program.files ?? {})) put(path, content as string, dirname(home));
      settings({ reviewers: [] });
      await start();
      const model = program.model && { model: program.model };
      const { worktree } = await crew.spawn({
        task: "Add b",
        name: "b",
        harness,
        command: program.command?.(url),
        model,
      });
      calls = [program.write(join(folder, "stray.txt")), program.write(join(worktree, "b.txt")), program.tell];
      await eventually(async () => requests.length > 0 || (await builder("b")).message).toBeTruthy();
      await crash();
      await start();
      isCrashed = true;

      // Five replies of 15 tokens, the last of them after a resume.
      const { tokens, cost = 0 } = await reaches("b", "pr");
      expect(tokens).toBe(75);
      expect([read("b.txt", worktree), existsSync(join(folder, "stray.txt"))]).toEqual(["two\n", false]);
      // The other two refuse it themselves, before any hook.
      if (harness === "claude" || harness === "opencode") expect(requests[1]).toContain(`Write only under ${worktree}`);
      if (harness === "gemini") expect(readdirSync(join(dirname(home), ".gemini"))).toContain("trusted_hooks.json");
      expect(requests).toHaveLength(5);
      expect((await crew.diff({ name: "b" })).files.map(({ path }) => path)).toEqual(["b.txt"]);
      expect(requests[4]).toMatch(/Phase: implement.*Phase: review/s);
      expect((await crew.terminal({ name: "architect" })).text).toContain("b: Ready");

      const history = join(dirname(home), program.history);
      for (const name of readdirSync(history)) rmSync(join(history, name), { recursive: true });
      await crew.send({ to: "b", text: "Anything else?" });
      expect((await reaches("b", "pr")).notices).toEqual([expect.stringContaining("begun a new one")]);
      expect((await builder("b")).cost ?? 0).toBeCloseTo((cost / 5) * 6, 8);
      expect(requests.at(-1)).toMatch(/was lost.*Add b.*Anything else/s);

      requests.length = 0;
      calls = [program.write("c.txt")];
      const reader = await crew.spawn({
        task: "Add c",
        name: "c",
        harness,
        command: program.command?.(url),
        model,
        isReadOnly: true,
      });
      await eventually(() => requests.length).toBeGreaterThan(1);
      expect(existsSync(join(reader.worktree, "c.txt"))).toBe(false);
    },
  );
});
