// Workspaces and rooms on simulated Windows and macOS. Paths are still Linux's, so drives and backslashes are not tried.

import { mkdtempSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { connect } from "../../hosts/node/workspace/sqlite.ts";
import { personsGit } from "../../worker/git/persons.ts";
import { Link } from "../../worker/sync/link.ts";
import { eventually, openSocket, serve } from "../hub/hub.ts";
import { replicaOf } from "../hub/member.ts";
import { actor, agentIn, contentsOf, save, write } from "./actors.ts";
import { runCase, workspaceContract } from "./contract/index.ts";
import { disk } from "./other-systems.ts";
import { folderWith } from "./real-folder.ts";

vi.mock("node:fs", async (original) => (await import("./other-systems.ts")).simulated(await original()));

// It picks its native part by the platform, so it is loaded while that is true.
connect(":memory:").close();

/** `linux` is a disk that ignores case, such as a Windows drive under WSL. */
function on(platform: string, files: Record<string, string> = {}) {
  const made = folderWith(files);
  const actual = process.platform;
  Object.defineProperty(process, "platform", { value: platform });
  Object.assign(disk, { root: made.folder, isWindows: platform === "win32", mayLink: false, held: new Map() });
  onTestFinished(() => void Object.defineProperty(process, "platform", { value: actual }));
  return { ...made, read: (path: string) => readFileSync(join(made.folder, path), "utf8") };
}

describe.each(["win32", "darwin"])("on %s", (platform) => {
  // That case makes a link to an absolute path, which is refused on Windows.
  const applies = (name: string) => platform !== "win32" || name !== "no path leads outside the workspace";
  test.each(Object.keys(workspaceContract).filter(applies))("%s", (name) => {
    const { open, folder } = on(platform);
    disk.mayLink = true;
    return runCase(name, () => open(mkdtempSync(join(folder, "workspace"))));
  });
});

describe.each(["win32", "darwin", "linux"])("on %s, with a disk that ignores case,", (platform) => {
  test("a second spelling finds nothing and replaces nothing, and a rename may change only case", async () => {
    const { open, folder, read } = on(platform, { "Notes.md": "mine", "caf\u00e9/menu": "tea", ".env": "KEY=1" });
    const person = actor(await (await open()).view());
    for (const path of ["notes.md", "cafe\u0301", ".ENV"]) expect(await person.view.stat(path)).toBeUndefined();
    for (const path of ["notes.md", "cafe\u0301/menu"])
      expect(await person.write(path, "theirs")).toMatchObject({ outcome: "refused", why: "bad-path" });
    expect(await person.land({ op: "rename", from: "Notes.md", path: "NOTES.md" })).toMatchObject({
      outcome: "committed",
    });
    expect(readdirSync(folder).sort()).toEqual([".env", "NOTES.md", "caf\u00e9"]);
    expect([read("NOTES.md"), read("caf\u00e9/menu")]).toEqual(["mine", "tea"]);
  });

  test("what it cannot hold stays in the room, and holds up nothing else", async () => {
    const hub = await serve({ flags: ["--no-folder"] });
    const owner = hub.operator.in((await hub.operator.call("POST /api/rooms", { name: "Room" })).id);
    const ann = await replicaOf(owner);
    const files = {
      "A.txt": "upper",
      "a.txt": "lower",
      "Docs/x": "1",
      "docs/y": "2",
      aux: "3",
      "a:b/c": "4",
      plain: "5",
    };
    await ann.save(files);
    const program = { ...write("program", "6"), mode: 0o755 };
    await actor(await ann.workspace.view()).land(program, { op: "link", path: "link", target: "plain" });
    await ann.synced();

    const { open, folder } = on(platform, { first: "0" });
    const workspace = await open();
    const link = new Link({ hub: owner.hub, id: owner.workspace, workspace, openSocket });
    onTestFinished(() => link.close());
    await eventually(() => readdirSync(folder)).toContain("program");
    writeFileSync(join(folder, "program"), "edited");
    link.rescan();
    await eventually(ann.contents).toEqual({ ...files, first: "0", program: "edited", link: "-> plain" });
    expect(await (await ann.workspace.view()).stat("program")).toMatchObject({ mode: 0o755 });
    const onlyOnWindows = platform === "win32" ? ["a:b/c", "aux", "link"] : [];
    expect((await link.replica.heldBack()).sort()).toEqual(["a.txt", "docs/y", ...onlyOnWindows].sort());
    expect(await contentsOf(workspace)).toMatchObject({ "A.txt": "upper", "Docs/x": "1" });

    // Freeing old versions spares those that wait to be written.
    await workspace.upkeep.gc();
    await actor(await ann.workspace.view()).remove("A.txt");
    await eventually(() => readdirSync(folder)).toContain("a.txt");
  });
});

describe("on Windows", () => {
  test("a name that it forbids or would change refuses the whole change, and near misses land", async () => {
    const { open, folder } = on("win32");
    const workspace = await open();
    const forbidden = [
      "aux",
      "NUL.txt",
      "d/com¹ .c",
      "a:b",
      "a\\b",
      "..\\up",
      "C:x",
      "dot.",
      "space /f",
      "tab\t",
      "GIT~1/config",
    ];
    for (const path of forbidden) {
      const message = expect.stringContaining("Windows does not allow");
      expect(await save(workspace, { ok: "", [path]: "" }), path).toMatchObject({ outcome: "refused", message });
    }
    expect(readdirSync(folder)).toEqual([]);
    const allowed = { auxiliary: "", "com10.txt": "", "holiday photo~1.jpeg": "", "~$book.xlsx": "" };
    expect(await save(workspace, allowed)).toMatchObject({ outcome: "committed" });
  });

  test("modes are remembered and are no outside edit, and a script that Bothy never touched can be run", async () => {
    const { open } = on("win32", { gradlew: "#!/bin/sh\n", LICENSE: "MIT" });
    const workspace = await open();
    const agent = await agentIn(workspace);
    await agent.land({ ...write("bin/tool.py", "1"), mode: 0o755 }, write("bin/data.txt", "2"));
    const modeOf = async (path: string) => (await agent.view.stat(path)).mode.toString(8);
    const paths = ["bin", "bin/tool.py", "bin/data.txt", "gradlew", "LICENSE"];
    expect(await Promise.all(paths.map(modeOf))).toEqual(["755", "755", "644", "755", "644"]);
    expect((await workspace.log()).map(({ author }) => author.kind)).toEqual(["agent"]);
  });

  test("a new repository tells Git not to trust the disk's modes", async () => {
    const { open, read } = on("win32");
    await (await personsGit(await open())).init();
    expect(read(".git/config")).toContain("filemode = false");
  });

  test("a link without the privilege, or a file that is held open, refuses the change before any of it lands", async () => {
    const { open, folder, read } = on("win32", { "held.txt": "old" });
    const workspace = await open();
    const person = actor(await workspace.view());
    const linked = await person.land(write("other", ""), { op: "link", path: "link", target: "other" });
    expect(linked).toMatchObject({ outcome: "refused", message: expect.stringContaining("Developer Mode") });
    disk.held.set("held.txt", Infinity);
    const written = await save(workspace, { other: "", "held.txt": "new" });
    expect(written).toMatchObject({ outcome: "refused", message: expect.stringContaining("Close it") });
    expect([readdirSync(folder), await workspace.log()]).toEqual([["held.txt"], []]);

    disk.held.set("held.txt", 3);
    await save(workspace, { "held.txt": "after a scanner let go" });
    expect(read("held.txt")).toBe("after a scanner let go");
  });
});
