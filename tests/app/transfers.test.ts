import { execFileSync } from "node:child_process";
import { chmodSync, readdirSync, readFileSync, readlinkSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { crc32 } from "node:zlib";
import { strToU8, zipSync } from "fflate";
import { describe, expect, test, vi } from "vitest";
import { detectEnvironments } from "../../worker/agent/project.ts";
import { appTransfers } from "../../worker/app/transfers.ts";
import { BothyError } from "../../worker/errors.ts";
import { findProgram, lacks } from "../support/programs.ts";
import { scratchFolder } from "../support/scratch.ts";
import { contentsOf } from "../workspace/actors.ts";
import { folderWith } from "../workspace/real-folder.ts";

const UNIX = 3;
const LINK = { os: UNIX, attrs: 0o120777 * 2 ** 16 };

/** A text that starts with an arrow is a link. */
function zipOf(files: Record<string, string>) {
  const entryOf = (text: string) => (text.startsWith("-> ") ? [strToU8(text.slice(3)), LINK] : strToU8(text));
  const entries = Object.entries(files).map(([name, text]) => [name, entryOf(text)]);
  return zipSync(Object.fromEntries(entries), { level: 0 });
}

async function onDisk(files = {}, tamper?) {
  const { folder, open } = folderWith(files);
  const workspace = await open(folder, tamper);
  const events = [];
  const transfers = appTransfers(workspace, (event) => events.push(event));
  const importZip = (bytes: Uint8Array, options = {}) =>
    transfers.import([{ path: "p.zip", bytes }], { folder: "", reason: "Import", unzips: true, ...options });
  return { folder, workspace, transfers, events, importZip };
}

describe("a zip", () => {
  const lacksInfoZip = lacks(findProgram("zip") && findProgram("unzip"), "zip and unzip");

  test.skipIf(lacksInfoZip)("keeps links and modes, from Info-ZIP's zip to its unzip", async () => {
    const source = scratchFolder({ "lib/tool": "\x7fELF", "lib/sourced.sh": "#!/bin/sh", "bin/private": "mine" });
    const modes = { "lib/tool": 0o755, "lib/sourced.sh": 0o644, "bin/private": 0o600 };
    for (const [path, mode] of Object.entries(modes)) chmodSync(join(source, path), mode);
    symlinkSync("../lib/tool", join(source, "bin/tool"));
    const { folder, transfers, importZip } = await onDisk();
    execFileSync("zip", ["-qry", "p.zip", "."], { cwd: source });
    await importZip(readFileSync(join(source, "p.zip")));
    const copy = scratchFolder({ "p.zip": (await transfers.zip("")).bytes });
    execFileSync("unzip", ["-q", "p.zip"], { cwd: copy });

    for (const root of [folder, copy]) {
      expect(readlinkSync(join(root, "bin/tool"))).toBe("../lib/tool");
      for (const [path, mode] of Object.entries(modes)) expect(statSync(join(root, path)).mode & 0o777).toBe(mode);
    }
    expect(Math.abs(statSync(join(copy, "lib/tool")).mtimeMs - Date.now())).toBeLessThan(60_000);
  });

  test.skipIf(lacksInfoZip)("is read with its sizes in zip64 fields", async () => {
    const files = { "a.txt": "one ".repeat(100), "b.txt": "two" };
    const source = scratchFolder(files);
    const { workspace, importZip } = await onDisk();
    execFileSync("zip", ["-q", "-fz", "p.zip", ...Object.keys(files)], { cwd: source });
    await importZip(readFileSync(join(source, "p.zip")));
    expect(await contentsOf(workspace)).toEqual(files);
  });

  test("from Windows has its names read as code page 437", async () => {
    const { folder, importZip } = await onDisk();
    const zip = Buffer.from(zipOf({ "M_ller.txt": "" })).toString("latin1");
    await importZip(Buffer.from(zip.replaceAll("M_ller", "M\x81ller"), "latin1"));
    expect(readdirSync(folder)).toEqual(["Müller.txt"]);
  });

  test("has a name read from its Unicode field, unless the file was renamed since", async () => {
    const { folder, importZip } = await onDisk();
    const entry = (name: string, unicode: string) => {
      const head = Buffer.alloc(5, 1);
      head.writeUInt32LE(crc32(name), 1);
      return [new Uint8Array(), { extra: { 21589: Uint8Array.of(0), 28789: Buffer.concat([head, strToU8(unicode)]) } }];
    };
    await importZip(zipSync({ "__.txt": entry("__.txt", "报告.txt"), "new.txt": entry("old.txt", "старый.txt") }));
    expect(readdirSync(folder)).toEqual(["new.txt", "报告.txt"]);
  });

  test("of one folder calls for the environments of the project in it", async () => {
    const { workspace, importZip } = await onDisk();
    await importZip(zipOf({ "app/package.json": "{}", "app/tests/a.py": "" }));
    expect(await detectEnvironments(await workspace.view())).toEqual(["python", "node"]);
  });

  test("brings no link that may lead outside", async () => {
    const { workspace, importZip } = await onDisk();
    const outward = { rooted: "-> /tmp", "a/up": "-> ../..", "a/round": "-> top/..", "a/win": "-> ..\\.." };
    const { linksLeftOut } = await importZip(zipOf({ "a/top": "-> ..", ...outward }));
    expect(linksLeftOut).toEqual(Object.keys(outward));
    expect(await contentsOf(workspace)).toEqual({ "a/top": "-> .." });
  });

  test("is never written or read through a link", async () => {
    const outside = scratchFolder({ kept: "Not for the zip" });
    const { folder, transfers, importZip } = await onDisk();
    symlinkSync(outside, join(folder, "out"));
    symlinkSync(join(outside, "kept"), join(folder, "file"));
    await expect(importZip(zipOf({ "out/new": "x" }))).rejects.toThrow("beyond a link");
    await expect(importZip(zipOf({ own: "-> out", "own/new": "x" }))).rejects.toThrow("beyond a link");
    const copy = await onDisk();
    const exported = await copy.importZip((await transfers.zip("")).bytes);
    expect(exported).toMatchObject({ added: 0, linksLeftOut: ["file", "out"] });
    await importZip(zipOf({ file: "replaced" }), { existing: "replace" });
    expect([readdirSync(outside), readFileSync(join(outside, "kept"), "utf8")]).toEqual([["kept"], "Not for the zip"]);
  });

  test("still comes into a folder that can hold no links", async () => {
    const { workspace, importZip } = await onDisk({}, (host) => {
      host.folder.checkWritable = (_path, _above, target) => {
        if (target) throw new BothyError("no-links", "Not here.");
      };
      return host;
    });
    expect(await importZip(zipOf({ a: "A", b: "-> a" }))).toMatchObject({ added: 1, linksLeftOut: ["b"] });
    expect(await contentsOf(workspace)).toEqual({ a: "A" });
  });

  test.each([
    ["a file", "Some words"],
    ["its directory", "PK\x01\x02"],
  ])("with damage to %s changes nothing", async (_, spoilt) => {
    const { workspace, importZip } = await onDisk();
    const bytes = Buffer.from(zipOf({ a: "A", b: "Some words" }));
    bytes[bytes.lastIndexOf(spoilt)] ^= 1;
    await expect(importZip(bytes)).rejects.toMatchObject({ code: "bad-zip" });
    expect(await contentsOf(workspace)).toEqual({});
  });

  test.each([
    ["understates a file's size", 24, 1, "damaged"],
    ["is compressed with bzip2", 10, 12, "Deflate"],
  ])("that %s is refused, with the cause", async (_, field, value, cause) => {
    const { importZip } = await onDisk();
    const bytes = Buffer.from(zipOf({ a: "Some words" }));
    bytes[bytes.indexOf("PK\x01\x02") + field] = value;
    await expect(importZip(bytes)).rejects.toThrow(cause);
  });

  test("that is slow to land says how far it has come", async ({ onTestFinished }) => {
    const { events, importZip } = await onDisk();
    const bytes = zipOf(Object.fromEntries(Array.from({ length: 20 }, (_, index) => [`f${index}`, `${index}`])));
    let nowMs = Date.now();
    const clock = vi.spyOn(Date, "now").mockImplementation(() => (nowMs += 250));
    onTestFinished(() => clock.mockRestore());
    await importZip(bytes);
    const fractions = [0, ...events.map(({ fraction }) => fraction)];
    const steps = fractions.slice(1).map((fraction, index) => fraction - fractions[index]);
    expect(steps.filter((step) => step <= 0 || step > 0.1)).toEqual([]);
    expect(fractions.at(-1)).toBeGreaterThan(0.75);
  });
});
