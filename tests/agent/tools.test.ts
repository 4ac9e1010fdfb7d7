import { existsSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { scratchFolder } from "../support/scratch.ts";
import { agentIn, call, edit } from "./agent.ts";

describe("edit_file", () => {
  test.each([
    ["changes one byte among mixed line ends", "a\r\nb\nc\r\n", "b", "B", "a\r\nB\nc\r\n"],
    ["takes dollar signs literally", "x", "x", "$& $$", "$& $$"],
    ["matches CRLF with LF, and writes CRLF", "a\r\nb\r\nc\r\n", "a\nb", "1\n2\n3", "1\r\n2\r\n3\r\nc\r\n"],
    ["removes both halves of a CRLF", "a\r\nb\r\nc", "\nb", "", "a\r\nc"],
    ["leaves the CRLF after a match", "a\r\nb\r\nc", "b", "", "a\r\n\r\nc"],
    ["adds lines to a last line in its file's style", "a\r\nb", "b", "b\nc", "a\r\nb\r\nc"],
    ["keeps a byte-order mark", "\ufeffa\n", "a", "é", "\ufeffé\n"],
  ])("%s", async (_, before, wanted, replacement, after) => {
    const agent = await agentIn({ f: before });
    await agent.run([edit("f", wanted, replacement)]);
    expect(agent.read("f")).toBe(after);
  });

  test.each([
    ["x\nx\n", "x", /ambiguous: it occurs 2 times/],
    ["aaa", "aa", /ambiguous/],
    ["a  b", "a b", /not in the file/],
  ])("refuses %j for %j", async (before, wanted, why) => {
    const agent = await agentIn({ f: before });
    expect((await agent.run([edit("f", wanted, "y")])).results[0]).toMatch(why);
    expect(agent.read("f")).toBe(before);
  });

  test("replaces every occurrence when asked to", async () => {
    const agent = await agentIn({ f: "x\r\nx\r\n" });
    await agent.run([edit("f", "x\n", "y\n", true)]);
    expect(agent.read("f")).toBe("y\r\ny\r\n");
  });

  test("keeps another encoding's bytes, and will not mix UTF-8 into it", async () => {
    const agent = await agentIn({ f: Buffer.from("café = 1\n", "latin1") });
    const rewrite = call("write_file", { path: "f", content: "caf\ufffd = 3\n" });
    const { results } = await agent.run([edit("f", "1", "2"), edit("f", "2", "ü"), rewrite]);
    expect(agent.read("f", "latin1")).toBe("café = 2\n");
    expect(results.slice(1)).toEqual([expect.stringContaining("not UTF-8"), expect.stringContaining("not UTF-8")]);
  });

  test("lands both of two calls in one reply", async () => {
    const agent = await agentIn({ f: "a\nb\n" });
    await agent.run([{ calls: [...edit("f", "a", "1").calls, ...edit("f", "b", "2").calls] }]);
    expect(agent.read("f")).toBe("1\n2\n");
  });

  test("edits through a link and in a dependency folder", async () => {
    const agent = await agentIn({ real: "a", "node_modules/p/index.js": "a" });
    symlinkSync("real", join(agent.folder, "link"));
    await agent.run([edit("link", "a", "b"), edit("node_modules/p/index.js", "a", "b")]);
    expect([agent.read("real"), agent.read("node_modules/p/index.js")]).toEqual(["b", "b"]);
  });
});

describe("write_file", () => {
  test("keeps a byte-order mark and CRLF, and makes folders", async () => {
    const agent = await agentIn({ f: "\ufeffa\r\n" });
    await agent.run([
      call("write_file", { path: "f", content: "b\nc\n" }),
      call("write_file", { path: "/workspace/d/e/g", content: "new" }),
    ]);
    expect([agent.read("f"), agent.read("d/e/g")]).toEqual(["\ufeffb\r\nc\r\n", "new"]);
  });

  const OLD = "1\n2\n3\n4\n5\n6\n7\n8\n";
  test.each([
    ["nothing", call("list_files", {})],
    ["a search", call("search", { pattern: "1" })],
    ["an excerpt", call("read_file", { path: "f", limit: 1 })],
    ["an edit elsewhere", edit("f", "4", "four")],
  ])("never writes an old copy over a person's edit, with %s in between", async (_, between) => {
    const agent = await agentIn({ f: OLD });
    await agent.run([
      call("read_file", { path: "f" }),
      () => {
        agent.write({ f: OLD.replace("8", "mine") });
        return between;
      },
      call("write_file", { path: "f", content: OLD.replace("1", "one") }),
    ]);
    expect(agent.read("f")).toMatch(/^one\n[\s\S]*\nmine\n$/);
  });

  test("tells the model of a conflict, and takes its write once it has read again", async () => {
    const agent = await agentIn({ f: "old\n" });
    const { results } = await agent.run([
      call("read_file", { path: "f" }),
      () => {
        agent.write({ f: "mine\n" });
        return call("write_file", { path: "f", content: "agent\n" });
      },
      call("read_file", { path: "f" }),
      call("write_file", { path: "f", content: "mine\nagent\n" }),
    ]);
    expect(results.slice(1)).toEqual([expect.stringContaining("Refused"), "mine\n", "Wrote f."]);
    expect(agent.read("f")).toBe("mine\nagent\n");
  });
});

test("no tool reaches outside the workspace", async () => {
  const outside = scratchFolder({ private: "marker" });
  const agent = await agentIn();
  symlinkSync(outside, join(agent.folder, "link"));
  const { results } = await agent.run([
    call("read_file", { path: join(outside, "private") }),
    call("read_file", { path: "link/private" }),
    call("search", { pattern: "mark", path: "link" }),
    call("list_files", { path: ".." }),
    call("write_file", { path: "link/new", content: "x" }),
  ]);
  expect(results).toEqual(Array(5).fill(expect.stringContaining("outside the workspace")));
  expect(existsSync(join(outside, "new"))).toBe(false);
});

test("read_file says what it left out", async () => {
  const agent = await agentIn({ f: "a\nb\nc\nd\n", binary: new Uint8Array([1, 0, 2]) });
  const { results } = await agent.run([
    call("read_file", { path: "f", offset: 2, limit: 2 }),
    call("read_file", { path: "binary" }),
    call("read_file", { path: "absent" }),
  ]);
  expect(results[0]).toBe("b\nc\n\n[Lines 2 to 3 of 4. Use offset 4 for more.]");
  expect(results.slice(1)).toEqual([expect.stringContaining("not text"), expect.stringContaining("does not exist")]);
});

test("list_files and search pass over what Git ignores, unless it is named", async () => {
  const agent = await agentIn({
    ".gitignore": "out/\n*.log\n",
    "a.py": "one\r\nNeedle\r\n",
    "src/b.py": "needle\n",
    "src/c.txt": "needle\n",
    "out/d.py": "needle\n",
    "e.log": "needle\n",
  });
  const { results } = await agent.run([
    call("list_files", ""),
    call("list_files", { glob: "*.py" }),
    call("search", { pattern: "(?i)needle$", glob: "*.py" }),
    call("search", { pattern: "needle", path: "out" }),
    call("search", { pattern: "(" }),
  ]);
  expect(results).toEqual([
    ".gitignore\na.py\nsrc/\nsrc/b.py\nsrc/c.txt",
    "a.py\nsrc/b.py",
    "a.py:2:Needle\nsrc/b.py:1:needle",
    "out/d.py:1:needle",
    expect.stringContaining("Invalid regular expression"),
  ]);
});
