import { randomBytes } from "node:crypto";
import { chmodSync, existsSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { applyEdits } from "../../worker/sheets/edit/apply.ts";
import { editSheet } from "../../worker/sheets/lazy.ts";
import { Workspace } from "../../worker/workspace/workspace.ts";
import { bothyIn } from "../support/bothy.ts";
import { scratchFolder } from "../support/scratch.ts";
import { eventually, invite, serve } from "./hub.ts";
import { replicaOf } from "./member.ts";

async function twoMembers(files: Record<string, string>) {
  const hub = await serve();
  const owner = await hub.room();
  const [ann, ben] = [await replicaOf(await invite(owner, "Ann")), await replicaOf(await invite(owner, "Ben"))];
  await ann.save(files);
  await eventually(ben.contents).toEqual(files);
  return { hub, owner, ann, ben };
}

test("offline edits land once, merge, or wait as one proposal with those that depend on them", async () => {
  const { owner, ann, ben } = await twoMembers({ merges: "1\n2\n3\n", clashes: "old\nrest\n", removed: "x\n" });
  await ben.goOffline();
  await ann.save({ merges: "ONE\n2\n3\n", clashes: "Ann's\nrest\n" });
  await ann.files.remove("removed", "Tidy");
  await ann.synced();
  for (const files of [
    { merges: "1\n2\nTHREE\n" },
    { clashes: "Ben's\nrest\n" },
    { clashes: "Ben's\nrest\nmore\n" },
    { "new/file": "new" },
    { removed: "y\n" },
  ])
    await ben.save(files);
  await ben.comeBack();

  const all = { merges: "ONE\n2\nTHREE\n", clashes: "Ann's\nrest\n", "new/file": "new" };
  await eventually(ann.contents).toEqual(all);
  expect(await ben.contents()).toEqual(all);
  const proposals = await owner.engine("review.list");
  expect(proposals.map(({ author, changes }) => [author.name, changes[0].path])).toEqual([
    ["Ben", "clashes"],
    ["Ben", "removed"],
  ]);
  expect(ben.held).toHaveLength(3);
  await owner.engine("review.approve", proposals[0].id, { digest: proposals[0].digest, overwrite: true });
  await eventually(async () => (await ann.contents()).clashes).toBe("Ben's\nrest\nmore\n");
  expect((await owner.engine("history.log", 10, { path: "new/file" })).map(({ author }) => author.name)).toEqual([
    "Ben",
  ]);
});

test("of offline edits to a sheet only the cell that clashes waits, and two appended rows are two rows", async () => {
  const { owner, ann, ben } = await twoMembers({ "s.csv": "Item,Price\nMap,1\nGas,2\n" });
  const edit = async ({ workspace }, change) =>
    editSheet(await workspace.view(), "s.csv", [change], { reason: "Edit" });
  await ben.goOffline();
  await edit(ann, { op: "set", cell: "B2", value: 10 });
  await edit(ann, { op: "append", rows: [["Coal", 3]] });
  await ann.synced();
  await edit(ben, { op: "set", cell: "B2", value: 11 });
  await edit(ben, { op: "set", cell: "B3", value: 22 });
  await edit(ben, { op: "append", rows: [["Bus", 4]] });
  await ben.comeBack();
  const all = { "s.csv": "Item,Price\nMap,10\nGas,22\nCoal,3\nBus,4\n" };
  await eventually(ann.contents).toEqual(all);
  expect(await ben.contents()).toEqual(all);
  const [proposal, ...others] = await owner.engine("review.list");
  expect([proposal.diff.files[0].parts.map(({ after }) => after), others]).toEqual([[11], []]);
});

test("edits to a large sheet travel as steps, merges too, and the file itself goes only if they come out differently", async () => {
  const rows = Array.from({ length: 6000 }, (_, row) => `Item ${row},${row}\n`).join("");
  const { owner, ann, ben } = await twoMembers({ "s.csv": rows });
  const edit = async ({ workspace }, change) =>
    editSheet(await workspace.view(), "s.csv", [change], { reason: "Edit" });
  const requests = vi.spyOn(globalThis, "fetch");
  onTestFinished(() => requests.mockRestore());
  const transfers = () =>
    requests.mock.calls.map(([url]) => /\w+$/.exec(String(url))[0]).filter((name) => name.endsWith("load"));
  const converged = async (start: string) => {
    await eventually(() => owner.read("s.csv")).toContain(start);
    for (const each of [ann, ben]) await eventually(each.contents).toEqual({ "s.csv": await owner.read("s.csv") });
  };
  await ben.goOffline();
  await edit(ann, { op: "insert", range: "1:1" });
  await edit(ann, { op: "set", cell: "A1", value: "Head" });
  await ann.synced();
  await edit(ben, { op: "set", cell: "B1", value: 100 });
  await edit(ben, { op: "set", cell: "B2", value: 200 });
  await ben.comeBack();
  await converged("Head,\nItem 0,100\nItem 1,200\nItem 2,2\n");
  expect(transfers()).toEqual([]);

  const lie = (base) => ({
    version: applyEdits(base, [{ op: "set", cell: "A1", value: "Truth" }]),
    steps: [{ op: "set", cell: "A1", value: "Lie" }],
  });
  await (await ann.workspace.view()).parted("s.csv").change(lie, { reason: "Edit" });
  await converged("Truth,");
  expect(transfers()).toEqual(["upload", "download"]);
});

test("a large file is fetched when it is opened, or when all is to be kept offline", async () => {
  const { ann, ben } = await twoMembers({ small: "s" });
  const [first, second] = [randomBytes(9_000_000), randomBytes(300_000)];
  const changes = Object.entries({ first, second }).map(([path, content]) => ({ op: "write", path, content }) as const);
  await (await ann.workspace.view()).land(changes, { reason: "Add" });
  await eventually(async () => (await ben.files.list("")).length).toBe(3);
  const { blobs, core } = Workspace.engineOf(ben.workspace);
  const isHere = () => blobs.has([first, second].map((bytes) => core.sha256(bytes)));
  expect(await isHere()).toEqual([false, false]);
  expect(first.equals(await ben.files.bytes("first"))).toBe(true);
  expect(await isHere()).toEqual([true, false]);
  await ben.link.replica.keepAll(true);
  await ben.link.fill();
  expect(await isHere()).toEqual([true, true]);
});

test("a queued version that is purged is never sent, and holds up nothing", async () => {
  const { owner, ben } = await twoMembers({ a: "old\n" });
  await ben.goOffline();
  for (const files of [{ a: "password\n" }, { a: "mended\n" }, { b: "later" }]) await ben.save(files);
  await ben.link.replica.collect();
  await ben.workspace.upkeep.purge("a", (await ben.workspace.upkeep.purge("a")).code);
  await ben.comeBack();
  expect(await owner.read("b")).toBe("later");
  const all = JSON.stringify([await owner.read("a"), await owner.engine("review.list")]);
  expect([all.includes("mended"), all.includes("password")]).toEqual([true, false]);
});

test("a push is checked: its contents, its paths and its ids", async () => {
  const owner = await (await serve()).room();
  const digest = "a".repeat(64);
  const push = (path, contents = {}, after: object = { kind: "file", mode: 420, mtimeMs: 0, sizeBytes: 1, digest }) =>
    owner.call("POST ./push", { changes: [{ id: "one", reason: "", edits: [{ path, after }] }], contents });
  const folder = { kind: "folder", mode: 493, mtimeMs: 0, sizeBytes: 0 };
  expect(await push("f")).toMatchObject({ answers: [], missing: [digest] });
  await expect(push("f", { [digest]: Uint8Array.of(1) })).rejects.toThrow("does not match its digest");
  await expect(
    owner.call("POST ./upload", { digest, sizeBytes: 1, offsetBytes: 0, bytes: Uint8Array.of(1) }),
  ).rejects.toThrow("does not match");
  for (const path of [".env", ".git/hooks/pre-commit", ".vscode/tasks.json"])
    await expect(push(path)).rejects.toMatchObject({ code: "bad-path" });
  await expect(push("../up", {}, folder)).rejects.toMatchObject({ code: "outside-workspace" });
  const { answers } = await push("d", {}, folder);
  await owner.engine("files.remove", "d", "Tidy");
  expect((await push("d", {}, folder)).answers).toEqual(answers);
  await expect(push("other", {}, folder)).rejects.toThrow("has been used");
  await expect(owner.write(".env", "KEY=1")).rejects.toThrow("a room holds none");
  expect(await owner.engine("files.list", "")).toEqual([]);
});

test("an import at a room's hub lands all but the secret files, and names those", async () => {
  const owner = await (await serve()).room();
  const files = ["app/.env", "app/main.py", "app/tests/server.pem"].map((path) => ({ path, bytes: Uint8Array.of(65) }));
  expect(await owner.engine("transfers.import", files, { folder: "", reason: "Import" })).toMatchObject({
    added: 1,
    secretsLeftOut: ["app/.env", "app/tests/server.pem"],
  });
  expect(await owner.engine("files.list", "app")).toMatchObject([{ name: "main.py" }]);
});

test("a shared folder and a joined one follow each other, and secrets stay home", async () => {
  const hub = await serve({ flags: ["--no-folder"] });
  const files = {
    "notes.txt": "1\n2\n3\n",
    "src/run.sh": "true\n",
    ".env": "KEY=secret",
    ".gitignore": "*.log\n",
    "a.log": "log",
    "node_modules/x/i.js": "x",
  };
  const [ann, ben] = [bothyIn(files), bothyIn()];
  const [inAnn, inBen] = [ann, ben].map(
    ({ folder }) =>
      (path: string) =>
        join(folder, path),
  );
  const read = (path: string) => existsSync(path) && readFileSync(path, "utf8");
  chmodSync(inAnn("src/run.sh"), 0o755);
  expect(await ann.run(["share", `${hub.address}#token=${hub.operator.token}`, "--once"])).toMatchObject({ status: 0 });
  const link = (await ann.run(["invite"])).stdout.trim();
  expect((await bothyIn({ private: "mine" }).run(["join", link])).stderr).toContain("empty folder");
  expect(await ben.run(["join", link, "--name", "Ben", "--once"])).toMatchObject({ status: 0 });
  expect(Object.keys(files).filter((path) => existsSync(inBen(path)))).toEqual([
    "notes.txt",
    "src/run.sh",
    ".gitignore",
  ]);
  expect(statSync(inBen("src/run.sh")).mode & 0o777).toBe(0o755);

  writeFileSync(inBen("notes.txt"), "1\n2\nBen\n");
  writeFileSync(inAnn("notes.txt"), "Ann\n2\n3\n");
  for (const child of [ann.start(["sync"]), ben.start(["sync"])]) onTestFinished(() => void child.kill("SIGKILL"));
  for (const at of [inAnn, inBen]) await eventually(() => read(at("notes.txt"))).toBe("Ann\n2\nBen\n");
  mkdirSync(inBen("deep/er"), { recursive: true });
  writeFileSync(inBen("deep/er/new.txt"), "new");
  await eventually(() => read(inAnn("deep/er/new.txt"))).toBe("new");
  rmSync(inAnn("src"), { recursive: true });
  await eventually(() => existsSync(inBen("src"))).toBe(false);
});

test("a served folder that is shared follows its room, also after a restart", async () => {
  const hub = await serve({ files: { "a.txt": "A" } });
  const owner = hub.operator.in((await hub.operator.call("POST ./share", { name: "Mine" })).id);
  expect(await owner.read("a.txt")).toBe("A");
  await hub.stop();
  writeFileSync(join(hub.bothy.folder, "b.txt"), "B");
  const again = await hub.again();
  await eventually(() => owner.read("b.txt")).toBe("B");
  // No disk takes such a name, and it must not hold up the rest.
  await owner.write(`${"n".repeat(300)}/inside`, "x");
  await owner.write("a.txt", "changed");
  await eventually(() => readFileSync(join(hub.bothy.folder, "a.txt"), "utf8")).toBe("changed");
  await eventually(again.said).toMatch(/could not be written here: n+\/inside/);
});

test("a folder's edit that became the room's proposal is decided from that folder, as it was shown there", async () => {
  const hub = await serve({ flags: ["--no-folder"] });
  const owner = await hub.room();
  for (const path of ["a", "b"]) await owner.write(path, "1\n");
  const ben = bothyIn();
  const review = (...args: string[]) => ben.run(["review", ...args]);
  const { code } = await owner.call("POST ./invitations", { role: "editor" });
  await ben.run(["join", `${hub.address}#join=${code}`, "--name", "Ben", "--once"]);
  for (const path of ["a", "b"]) {
    await owner.write(path, "owner\n");
    writeFileSync(join(ben.folder, path), "Ben\n");
  }
  expect(await ben.run(["sync", "--once"])).toMatchObject({ status: 3 });
  const listed = JSON.parse((await review("list", "--json")).stdout);
  const [a, b] = ["a", "b"].map((path) => listed.find(({ changes }) => changes[0].path === path).id);
  expect(await review("approve", a, "--overwrite")).toMatchObject({
    status: 1,
    stdout: expect.stringContaining("Ben"),
  });

  // What the owner has seen since vouches for nothing here.
  await owner.write("a", "later\n");
  await owner.engine("review.list");
  expect((await review("approve", a, "--overwrite")).stderr).toContain("Look at it again");
  expect((await review("show", a, "--full")).stdout).toContain("later");
  expect(await review("approve", a, "--overwrite")).toMatchObject({ status: 0 });
  expect(await review("reject", b)).toMatchObject({ status: 0 });
  expect([await owner.read("a"), await owner.read("b")]).toEqual(["Ben\n", "owner\n"]);
  expect(await owner.engine("review.list")).toEqual([]);

  await hub.stop();
  expect(await review("list")).toMatchObject({ status: 0, stderr: expect.stringContaining("cannot be reached") });
});

test("a backup of a running hub restores, and replicas then follow the restored history", async () => {
  const { hub, owner, ann } = await twoMembers({ kept: "1" });
  const [file, database] = ["hub.bak", "restored.db"].map((name) => join(scratchFolder(), name));
  expect((await hub.bothy.run(["hub", "backup", file])).stdout).toContain("1 room");
  await ann.save({ later: "2" });
  await ann.synced();
  await hub.stop();
  await ann.save({ offline: "3" });
  expect((await hub.bothy.run(["hub", "restore", file])).stderr).toContain("already has rooms");
  expect(await hub.bothy.run(["hub", "restore", file, "--database", database])).toMatchObject({ status: 0 });
  await serve({ bothy: hub.bothy, flags: ["--database", database, "--port", String(hub.port)] });
  await eventually(ann.contents).toEqual({ kept: "1", offline: "3" });
  await eventually(() => owner.read("offline")).toBe("3");
  expect(await owner.engine("machine.verify")).toMatchObject({ problems: [] });
});
