// `written/` holds a database and an archive from each format version. Every later Bothy must open them whole.
// Never rewrite one. After a change of format, add the next with: BOTHY_WRITE_FIXTURE=N npx vitest run tests/store/written

import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { compileCore } from "../../hosts/node/core.ts";
import { FileLock } from "../../hosts/node/workspace/file-lock.ts";
import { connect } from "../../hosts/node/workspace/sqlite.ts";
import { Database } from "../../hosts/node/workspace/sqlite-store.ts";
import { exportRun } from "../../worker/agent/conversations.ts";
import { runAgent } from "../../worker/agent/run.ts";
import { toBytes, toText } from "../../worker/core/bytes.ts";
import { editSheet, readSheets } from "../../worker/sheets/sheets.ts";
import { Workspace } from "../../worker/workspace/workspace.ts";
import { bothyIn } from "../support/bothy.ts";
import { scratchFolder } from "../support/scratch.ts";

const FOLDER = "tests/store/written";
const RUN = "r00000001";

async function open(path: string) {
  const store = (await Database.open(path)).store("kept");
  return Workspace.open({
    core: await compileCore(),
    store,
    lock: new FileLock(`${path}.lock`),
    clock: { nowMs: Date.now },
    person: "Ann",
  });
}

async function write(version: string) {
  const folder = scratchFolder();
  const workspace = await open(join(folder, "live.db"));
  const view = await workspace.view();
  const notes = { op: "write", path: "notes.md", content: toBytes("one\n") } as const;
  await view.land([notes, { ...notes, path: "gone.txt" }], { reason: "Start" });
  await view.land([{ op: "remove", path: "gone.txt" }], { reason: "Tidy" });
  await editSheet(view, "a.xlsx", [{ op: "set-rows", cell: "A1", rows: [[2, "=A1*3"]] }], { reason: "Budget" });
  await editSheet(view, "a.xlsx", [{ op: "insert", range: "1:1" }], { reason: "Make room" });
  await runAgent({ workspace, run: RUN, task: 'replace "one" with "two"' } as never);
  const chunks: Uint8Array[] = [];
  await workspace.upkeep.export((chunk) => void chunks.push(chunk));
  await workspace.close();
  connect(join(folder, "live.db")).exec(`VACUUM INTO '${join(folder, "copy.db")}'`);
  writeFileSync(`${FOLDER}/${version}.db.gz`, gzipSync(readFileSync(join(folder, "copy.db"))), { flag: "wx" });
  writeFileSync(`${FOLDER}/${version}.bothy`, Buffer.concat(chunks), { flag: "wx" });
}

test("every stored format opens with its files, history, trash, proposal and conversation", async () => {
  if (process.env.BOTHY_WRITE_FIXTURE) await write(process.env.BOTHY_WRITE_FIXTURE);
  const versions = readdirSync(FOLDER).flatMap((name) => /^(\d+)\.db/.exec(name)?.[1] ?? []);
  expect(versions).toContain("1");
  for (const version of versions) {
    const workspace = await open(
      join(scratchFolder({ "a.db": gunzipSync(readFileSync(`${FOLDER}/${version}.db.gz`)) }), "a.db"),
    );
    const view = await workspace.view();
    expect(await workspace.verify()).toMatchObject({ ok: true });
    expect(await readSheets(view, "a.xlsx")).toMatchObject([{ cells: { B2: { value: 6, formula: "=A2*3" } } }]);
    expect(await workspace.why("a.xlsx", "B2")).toMatchObject([{ reason: "Budget", author: { name: "Ann" } }]);
    expect(await workspace.upkeep.trash()).toMatchObject([{ path: "gone.txt" }]);
    expect(await exportRun(workspace.logs, RUN)).toContain('replace "one" with "two"');
    expect(await workspace.review.approve(RUN)).toMatchObject({ ok: true });
    expect(toText(await view.read("notes.md", 0, 99))).toBe("two\n");
    await workspace.close();

    const { run, folder } = bothyIn();
    expect(await run(["import", join(process.cwd(), FOLDER, `${version}.bothy`)])).toMatchObject({ status: 0 });
    expect([readdirSync(folder), (await run(["why", "a.xlsx", "B2"])).stdout]).toEqual([
      ["a.xlsx", "notes.md"],
      expect.stringContaining("Budget"),
    ]);
  }
});
