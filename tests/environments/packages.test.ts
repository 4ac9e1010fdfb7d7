// Small packages that dpkg-deb made, on a signed mirror of their own, built over the real `base`.

import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { chmodSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { createCleartextMessage, sign } from "openpgp";
import { expect, onTestFinished, test, vi } from "vitest";
import { buildEnvironments } from "../../hosts/node/environments/build.ts";
import { folderShelf } from "../../hosts/node/environments/folder-shelf.ts";
import { copyEnvironment } from "../../worker/environments/shelf.ts";
import { bothyIn } from "../support/bothy.ts";
import { preparedEnvironments } from "../support/environments.ts";
import { serveFolder } from "../support/listen.ts";
import { findProgram, lacks } from "../support/programs.ts";
import { scratchFolder, writeFiles } from "../support/scratch.ts";

const { privateKey, publicKey } = await vi.hoisted(async () =>
  (await import("openpgp")).generateKey({ userIDs: [{ name: "Not Debian" }], format: "object" }),
);
vi.mock("../../hosts/node/environments/debian/archive-keys.ts", () => ({
  SUITE: "trixie",
  ARCHIVE_KEYS: publicKey.armor(),
}));

const prepared = await preparedEnvironments();
const isLacking = prepared.isLacking || lacks(findProgram("dpkg-deb"), "dpkg") || lacks(findProgram("xz"), "xz-utils");

const sha256 = (bytes: Uint8Array) => createHash("sha256").update(bytes).digest("hex");

function makePackage({ name, fields = [], scripts = {}, files = {}, compression = "xz" }) {
  const usual = ["Version: 1", "Architecture: all", "Maintainer: Ann <ann@example.com>", "Description: A test"];
  const control = [`Package: ${name}`, ...usual, ...fields].join("\n");
  const folder = scratchFolder({ "DEBIAN/control": `${control}\n`, ...files });
  for (const [script, text] of Object.entries(scripts)) {
    writeFiles(folder, { [`DEBIAN/${script}`]: `#!/bin/sh -e\n${text}\n` });
    chmodSync(join(folder, "DEBIAN", script), 0o755);
  }
  const output = join(scratchFolder(), "package.deb");
  execFileSync("dpkg-deb", ["--root-owner-group", `-Z${compression}`, "--build", folder, output]);
  const archive = readFileSync(output);
  const path = `pool/${name}.deb`;
  return {
    path,
    archive,
    entry: `${control}\nFilename: ${path}\nSize: ${archive.length}\nSHA256: ${sha256(archive)}\n`,
  };
}

async function mirrorFiles(packages: ReturnType<typeof makePackage>[], date: string) {
  const index = execFileSync("xz", { input: packages.map(({ entry }) => entry).join("\n") });
  const text = `Codename: trixie\nDate: ${date}\nSHA256:\n ${sha256(index)} ${index.length} main/binary-amd64/Packages.xz`;
  return {
    "dists/trixie/InRelease": await sign({ message: await createCleartextMessage({ text }), signingKeys: privateKey }),
    "dists/trixie/main/binary-amd64/Packages.xz": index,
    ...Object.fromEntries(packages.map(({ path, archive }) => [path, archive])),
  };
}

/** Each script notes that it ran. */
const noting = (name: string) => ({
  preinst: `echo ${name} preinst >> /etc/order`,
  postinst: `echo ${name} postinst >> /etc/order`,
});

test.skipIf(isLacking)(
  "packages are set up as dpkg would, from a mirror that may not go back",
  async () => {
    const longText = Array.from({ length: 100_000 }, (_, line) => `${line}\n`).join("");
    const packages = [
      {
        name: "app",
        fields: ["Pre-Depends: tool"],
        scripts: noting("app"),
        files: { "opt/long": longText },
        compression: "zstd",
      },
      { name: "tool", fields: ["Depends: library"], scripts: { postinst: noting("tool").postinst } },
      { name: "library", fields: ["Pre-Depends: shell"], scripts: noting("library"), compression: "gzip" },
      // In `base`, debianutils watches this folder, and keeps /etc/shells by it.
      { name: "shell", scripts: noting("shell"), files: { "usr/share/debianutils/shells.d/new": "/opt/newsh\n" } },
      { name: "broken", scripts: { preinst: "exit 3" }, compression: "none" },
    ].map(makePackage);
    const served = scratchFolder(await mirrorFiles(packages, "Sun, 02 Jan 2022 00:00:00 UTC"));
    vi.stubEnv("BOTHY_MIRROR", (await serveFolder(served)).url);
    onTestFinished(() => void vi.unstubAllEnvs());
    const shelf = folderShelf(scratchFolder());
    await copyEnvironment(folderShelf(prepared.folder), shelf, "base");

    await buildEnvironments(shelf, ["app"], {});
    const script = `cat /etc/order; grep newsh /etc/shells; sha256sum < /opt/long; dpkg-query -W -f '\${Status}\\n' | sort -u`;
    const env = { BOTHY_ENVIRONMENTS: shelf.location };
    const { stdout } = await bothyIn().run(["exec", "--with", "app", "--", "sh", "-c", script], { env });
    expect(stdout.trimEnd().split("\n")).toEqual([
      "shell preinst",
      "shell postinst",
      "library preinst",
      "library postinst",
      "tool postinst",
      "app preinst",
      "app postinst",
      "/opt/newsh",
      `${sha256(Buffer.from(longText))}  -`,
      "install ok installed",
    ]);
    await expect(buildEnvironments(shelf, ["broken"], {})).rejects.toThrow("the script of broken failed");

    writeFiles(served, await mirrorFiles(packages, "Sat, 01 Jan 2022 00:00:00 UTC"));
    await expect(buildEnvironments(shelf, ["shell"], {})).rejects.toThrow("is older than the one of Sun, 02 Jan 2022");
  },
  120_000,
);
