import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { HostFolder } from "../../hosts/node/workspace/host-folder.ts";
import { requiredText } from "../../worker/agent/search/required-text.ts";
import type { AppHost } from "../../worker/app/host.ts";
import { appSearch } from "../../worker/app/search.ts";
import { BothyError } from "../../worker/errors.ts";
import { readTexts } from "../../worker/workspace/read-texts.ts";
import { findProgram, lacks } from "../support/programs.ts";
import { agentIn, call, edit } from "./agent.ts";

const search = (pattern: string, more = {}) => call("search", { pattern, ...more });

test("the text that rules files out is in every match of the pattern", () => {
  const piece = fc.constantFrom(
    ..."a b ab é 😀 . \\. \\b \\d \\x61 \\\\ [a|(] [] ( ) (?: (?! | * + ? {0} {1,2} { } ^ $ /".split(" "),
  );
  const text = fc.array(fc.constantFrom(..."abé😀.1\\{}/|")).map((parts) => parts.join(""));
  let checked = 0;
  const holds = (pieces: string[], texts: string[]) => {
    let expression: RegExp;
    try {
      expression = new RegExp(pieces.join(""), "m");
    } catch {
      return;
    }
    const required = requiredText(expression);
    for (const match of texts.filter((each) => required && expression.test(each))) {
      expect(match).toContain(required);
      checked++;
    }
  };
  fc.assert(fc.property(fc.array(piece, { maxLength: 6 }), fc.array(text, { minLength: 30 }), holds), {
    seed: 4,
    numRuns: 3000,
  });
  expect(checked).toBeGreaterThan(300);
});

test.skipIf(lacks(findProgram("git"), "git"))(
  "it finds the same files as git grep, under any ignore rules",
  async () => {
    const rules =
      "\ufeff*.log\r\n!keep.log\n/top\nout/\n*.py[co]\n.idea/*\n!.idea/a\ndeep/**/x\n\\#odd\n[a-b]?\nsp ace  \n*é\n";
    const names = ["x", "a", "ab", "top", "n.log", "keep.log", "m.pyc", "m.py", "#odd", "sp ace", "café"];
    const folders = ["", "out/", ".idea/", "deep/", "deep/er/", "own/", "own/top2/"];
    const files = folders.flatMap((folder) => names.map((name) => [folder + name, "needle\n"]));
    const agent = await agentIn({
      ...Object.fromEntries(files),
      ".gitignore": rules,
      "own/.gitignore": "*\n!*/\n!*.log\n",
    });
    const git = (...args: string[]) =>
      execFileSync("git", args, { cwd: agent.folder, env: { PATH: process.env.PATH } });
    git("init", "-q");
    const expected = String(git("grep", "-lz", "--untracked", "needle"))
      .split("\0")
      .filter(Boolean);
    const { results } = await agent.run([search("needle", { files_only: true })]);
    expect(results[0].split("\n").sort()).toEqual(expected.sort());
  },
);

test("matches keep their order across threads, and include what the run has only proposed", async () => {
  const paths = Array.from({ length: 1500 }, (_, index) => `d/${String(index).padStart(4, "0")}`);
  const agent = await agentIn(Object.fromEntries(paths.map((path, index) => [path, index % 100 ? "hay" : "pin"])));
  const { results } = await agent.run([edit("d/0000", "pin", "hay"), edit("d/1499", "hay", "pin"), search("pin")], {
    mode: "review",
  });
  expect(results[2].split("\n")).toEqual(
    [...paths.filter((_, index) => index && index % 100 === 0), "d/1499"].map((path) => `${path}:1:pin`),
  );
});

test("content that is missing is not passed over as no text, and the app's search names it", async () => {
  const agent = await agentIn({ "a.txt": "pin", "b.txt": "pin" });
  const { read } = HostFolder.prototype;
  const spy = vi.spyOn(HostFolder.prototype, "read").mockImplementation(function (path, ...range) {
    if (path === "a.txt") throw new BothyError("damaged", "The stored content is missing.");
    return read.call(this, path, ...range);
  });
  onTestFinished(() => spy.mockRestore());
  const found = await appSearch({ workspace: agent.workspace } as AppHost).lines({ text: "pin" });
  expect(found).toMatchObject({ matches: [{ path: "b.txt" }], unread: ["a.txt"] });
  await expect(readTexts((await agent.workspace.view()).peek, ["a.txt"], 9).next()).rejects.toThrow("is missing");
});

test("lock files and minified ones are searched only by name", async () => {
  const agent = await agentIn({ "yarn.lock": "pin", "a.min.js": "pin" });
  const { results } = await agent.run([search("pin"), search("pin", { path: "yarn.lock" })]);
  expect(results).toEqual([expect.stringMatching(/^No matches.*a\.min\.js, yarn\.lock/s), "yarn.lock:1:pin"]);
});

test("a pattern that backtracks for ever is stopped, and the next search works", async () => {
  const agent = await agentIn({ f: `${"a".repeat(60)}!` });
  const canceller = new AbortController();
  const onEvent = ({ type }) => type === "call" && setTimeout(() => canceller.abort(), 500);
  expect((await agent.run([search("^(a+)+$")], { signal: canceller.signal, onEvent })).end.outcome).toBe("stopped");
  expect((await agent.run([search("!")])).results[1]).toMatch(/^f:1:a+!$/);
});
