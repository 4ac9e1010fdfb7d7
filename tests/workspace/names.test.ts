import * as fs from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { nameFromBytes, nameToBytes } from "../../worker/ports/names.ts";
import { lacksLinux } from "../sandbox/linux.ts";
import { bothyIn } from "../support/bothy.ts";
import { save } from "./actors.ts";
import { folderWith } from "./real-folder.ts";

test("any bytes survive being a name, and ordinary text is its own name", () => {
  const text = fc.oneof(fc.string({ unit: "grapheme" }), fc.constantFrom("\ufffd", "\ufeff", "\u{10fe80}"));
  const pieces = fc.array(fc.oneof(fc.uint8Array(), text.map(Buffer.from)));
  const survives = fc.property(pieces, (parts) => {
    const name = nameFromBytes(Buffer.concat(parts));
    return name.isWellFormed() && Buffer.concat(parts).equals(nameToBytes(name));
  });
  fc.assert(survives, { seed: 1, numRuns: 1000 });
  expect(nameFromBytes(Buffer.from("é世😀\ufffd"))).toBe("é世😀\ufffd");
});

test("escapes are no second name for a file", async () => {
  const workspace = await folderWith({ é: "1" }).open();
  expect(await save(workspace, { "\u{10fec3}\u{10fea9}": "2" })).toMatchObject({ outcome: "refused" });
});

test.skipIf(lacksLinux())("a command reads, edits and removes names that are not UTF-8, and undo follows", async () => {
  const { folder, run } = bothyIn();
  const at = (path: string) => Buffer.concat([Buffer.from(`${folder}/`), Buffer.from(path, "latin1")]);
  const sh = (script: string) => run(["exec", "--root", "/", "--", "sh", "-c", script]);
  fs.mkdirSync(at("dé"));
  fs.writeFileSync(at("dé/café"), "1\n");
  fs.symlinkSync(Buffer.from("dé/café", "latin1"), at("link"));
  expect(await sh("cat link; echo 2 >> link")).toMatchObject({ stdout: "1\n", status: 0 });
  expect([(await sh("rm -r *")).status, fs.readdirSync(folder)]).toEqual([0, []]);
  await run(["undo"]);
  expect(fs.readFileSync(at("link"), "utf8")).toBe("1\n2\n");
});
