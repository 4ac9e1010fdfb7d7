// The guest's own apt, against a signed mirror that the test serves on loopback.

import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createCleartextMessage, generateKey, sign } from "openpgp";
import { expect, test } from "vitest";
import { SUITE } from "../../hosts/node/environments/debian/archive-keys.ts";
import { bothyIn } from "../support/bothy.ts";
import { preparedEnvironments } from "../support/environments.ts";
import { serveFolder } from "../support/listen.ts";
import { scratchFolder } from "../support/scratch.ts";

const { variables, isLacking } = await preparedEnvironments();
const CONTROL = "Package: greet\nVersion: 1\nArchitecture: all\nMaintainer: A <a@example.com>\nDescription: Greets\n";
const TOP = "a_mirror/debian";

const sha256 = (bytes: string | Uint8Array) => createHash("sha256").update(bytes).digest("hex");

async function mirrorOf(deb: Uint8Array, signingKeys) {
  const index = `${CONTROL}Filename: pool/greet.deb\nSize: ${deb.length}\nSHA256: ${sha256(deb)}\n`;
  const text = `Codename: ${SUITE}\nDate: Sat, 01 Jan 2022 00:00:00 UTC\nArchitectures: amd64\nComponents: main
SHA256:\n ${sha256(index)} ${index.length} main/binary-amd64/Packages\n`;
  const release = await sign({ message: await createCleartextMessage({ text }), signingKeys });
  const files = { InRelease: release, "main/binary-amd64/Packages": index };
  const listed = Object.entries(files).map(([path, content]) => [`${TOP}/dists/${SUITE}/${path}`, content]);
  return serveFolder(scratchFolder({ ...Object.fromEntries(listed), [`${TOP}/pool/greet.deb`]: deb }));
}

test.skipIf(isLacking)(
  "apt installs with no update first, and again offline from what it fetched",
  { timeout: 240_000 },
  async () => {
    const { privateKey, publicKey } = await generateKey({
      userIDs: [{ name: "Mirror" }],
      type: "rsa",
      rsaBits: 2048,
      format: "object",
    });
    const bothy = bothyIn({
      "key.asc": publicKey.armor(),
      "p/DEBIAN/control": CONTROL,
      "p/usr/bin/greet": "echo hello",
    });
    const exec = (script: string, flags: string[] = [], env = {}) =>
      bothy.run(["exec", ...flags, "sh", "-ec", script], { env: { ...variables, ...env } });
    await exec("cp key.asc /etc/apt/trusted.gpg.d; chmod -R 755 p; dpkg-deb -b p greet.deb");
    const mirror = await mirrorOf(readFileSync(join(bothy.folder, "greet.deb")), privateKey);

    const script = "apt install -y greet >&2; greet; apt remove -y greet >&2; ! test -e /usr/bin/greet";
    const online = await exec(script, ["--allow-local", new URL(mirror.url).host], {
      BOTHY_MIRROR: `${mirror.url}/${TOP}`,
    });
    expect([online.stdout, online.status], online.stderr).toEqual(["hello\n", 0]);
    mirror.close();
    const offline = await exec("apt install -y greet >&2");
    expect((await exec("greet")).stdout, offline.stderr).toBe("hello\n");
  },
);
