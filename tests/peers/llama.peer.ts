// A tool-calling turn over each API, against llama.cpp's server and a real model. It proves the wire, not the judgement.

import { spawn } from "node:child_process";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { APIS } from "../../worker/agent/models/providers.ts";
import { bothyIn } from "../support/bothy.ts";
import { findProgram, lacks } from "../support/programs.ts";
import { convertToGguf } from "./gguf.ts";

const server = findProgram("llama-server");
const model = process.env.BOTHY_TEST_MODEL ?? "";
const isLacking = [
  lacks(server, "llama.cpp (conda-forge has it), with llama-server on PATH,"),
  lacks(
    existsSync(join(model, "model.safetensors")),
    "HuggingFaceTB/SmolLM2-135M-Instruct from Hugging Face, in a folder that BOTHY_TEST_MODEL names,",
  ),
].includes(true);

describe.skipIf(isLacking)("llama.cpp's server", () => {
  let baseUrl = "";
  let stop = () => {};
  afterAll(() => stop());
  beforeAll(async () => {
    const folder = mkdtempSync(join(tmpdir(), "bothy-llama-"));
    const path = join(folder, "model.gguf");
    convertToGguf(model, path);
    const template = fileURLToPath(new URL("tools.jinja", import.meta.url));
    const flags = "--host 127.0.0.1 --port 0 --jinja --temp 0 --ctx-size 4096 --parallel 1 --n-predict 100 --threads 1";
    const child = spawn(server, ["--model", path, "--chat-template-file", template, ...flags.split(" ")], {
      env: { HOME: folder },
    });
    stop = () => {
      child.kill("SIGKILL");
      rmSync(folder, { recursive: true });
    };
    let log = "";
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (bytes) => (log += bytes));
    await vi.waitFor(() => expect(log).toMatch(/listening on http:/), 90_000);
    baseUrl = `${/listening on (http:\S+)/.exec(log)[1]}/v1`;
  });

  test.each(APIS)("reads a file with a tool over %s, and says what it holds", async (api) => {
    const bothy = bothyIn({ "notes.txt": "The door is green." });
    const flags = ["--model", "smol", "--base-url", baseUrl, "--api", api, "--max-steps", "3", "--json"];
    const { stdout, stderr } = await bothy.run(["run", "Read the file notes.txt", ...flags]);
    expect(JSON.parse(stdout), stderr).toMatchObject({
      outcome: "done",
      answer: expect.stringContaining("door is green"),
      usage: { isEstimate: false },
    });
    expect(stderr).toContain("read_file notes.txt");
    // The server must also take its own words back.
    const again = await bothy.run(["run", "--resume", "Thank you", "--max-steps", "1", "--json"]);
    expect(JSON.parse(again.stdout).outcome, again.stderr).not.toBe("failed");
  });
});
