#!/usr/bin/env node
// `bothy-check-bundle`: looks through what is about to ship for secrets. It says where one is, and never prints it.

import { readdirSync, readFileSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { parseArgs } from "node:util";
import { unzipSync } from "fflate";
import { valuesIn } from "../../worker/agent/secret-values.ts";
import { TOKEN_SHAPES } from "../../worker/agent/token-shapes.ts";
import { isSecret } from "../../worker/workspace/path-kinds.ts";

const USAGE = "Usage: bothy-check-bundle [--secrets FILE]... PATH...";
const ARCHIVE = /\.(apk|aab|aar|ipa|jar|zip)$/i;
const SECRET_VARIABLE = /KEY|TOKEN|SECRET|PASSWORD/i;
const MIN_SECRET_CHARACTERS = 8;
const MAX_ARCHIVE_DEPTH = 4;
/** Hermes stores a bundle's strings end to end, so no word starts before a token. These are plain without one. */
const JOINED_SHAPES = [/sk-(?:ant-|proj-|or-v1-)[\w-]{32,}/, /gh[pousr]_[A-Za-z0-9]{36}/, /github_pat_\w{50,}/];

type File = readonly [path: string, bytes: Uint8Array];

function* unpacked([path, bytes]: File, depth = 0): Generator<File> {
  if (!ARCHIVE.test(path)) yield [path, bytes];
  else if (depth === MAX_ARCHIVE_DEPTH) throw new Error(`${path} is too many archives deep.`);
  else {
    for (const [name, inner] of Object.entries(unzipSync(bytes)))
      yield* unpacked([`${path}/${name}`, inner], depth + 1);
  }
}

function* filesAt(path: string): Generator<File> {
  if (!statSync(path).isDirectory()) yield* unpacked([path, readFileSync(path)]);
  else for (const name of readdirSync(path)) yield* filesAt(join(path, name));
}

function findingsIn([path, bytes]: File, known: readonly (readonly [value: string, source: string])[]): string[] {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const text = buffer.toString("latin1");
  // Certificates are public, and share their ending with private keys.
  const isCertificates = text.includes("-----BEGIN CERTIFICATE-----") && !text.includes("PRIVATE KEY");
  const shapedAt = [...TOKEN_SHAPES, ...JOINED_SHAPES].map((shape) => text.search(shape)).find((at) => at >= 0);
  return [
    ...(isSecret(basename(path)) && !isCertificates ? ["is a kind of file that holds secrets"] : []),
    ...(shapedAt === undefined ? [] : [`holds what looks like a key, at byte ${shapedAt}`]),
    ...known
      .filter(([value]) => buffer.includes(value) || buffer.includes(value, 0, "utf16le"))
      .map(([, source]) => `holds ${source}`),
  ].map((finding) => `${path} ${finding}.`);
}

function check(): number {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: { secrets: { type: "string", multiple: true, default: [] } },
  });
  if (positionals.length === 0) throw new Error(USAGE);
  const known = [
    ...Object.entries(process.env)
      .filter(([name, value = ""]) => SECRET_VARIABLE.test(name) && value.length >= MIN_SECRET_CHARACTERS)
      .map(([name, value = ""]) => [value, `the value of ${name}`] as const),
    ...values.secrets.flatMap((file) =>
      valuesIn(readFileSync(file, "utf8")).map((value) => [value, `a value from ${file}`] as const),
    ),
  ];
  let files = 0;
  let found = 0;
  for (const path of positionals) {
    for (const file of filesAt(path)) {
      const findings = findingsIn(file, known);
      for (const finding of findings) console.log(finding);
      [files, found] = [files + 1, found + findings.length];
    }
  }
  if (files === 0) throw new Error("There is no file there to check.");
  if (found === 0) console.log(`No secret was found in ${files} ${files === 1 ? "file" : "files"}.`);
  return found === 0 ? 0 : 1;
}

try {
  process.exitCode = check();
} catch (error) {
  console.error((error as Error).message);
  process.exitCode = 2;
}
