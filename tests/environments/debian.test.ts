import { execFileSync, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import fc from "fast-check";
import { createCleartextMessage, generateKey, sign } from "openpgp";
import { describe, expect, test } from "vitest";
import { mirrorOfApt } from "../../hosts/node/environments/debian/choose-mirror.ts";
import { PackageIndex } from "../../hosts/node/environments/debian/package-index.ts";
import { readIndex, readRelease } from "../../hosts/node/environments/debian/release.ts";
import { resolvePackages } from "../../hosts/node/environments/debian/resolve.ts";
import { compareVersions } from "../../hosts/node/environments/debian/version.ts";
import { Mirror } from "../../hosts/node/environments/mirror.ts";
import { bothyIn } from "../support/bothy.ts";
import { deadAddress, listen, serveFolder } from "../support/listen.ts";
import { findProgram, lacks } from "../support/programs.ts";
import { scratchFolder } from "../support/scratch.ts";

test.skipIf(lacks(findProgram("dpkg"), "dpkg"))("versions are ordered as dpkg orders them", () => {
  const version = fc.stringMatching(/^([01]:)?[01][01a.+~]{0,3}(-[01a.~]{1,2})?$/);
  const agrees = (left: string, right: string) => {
    const relation = ["lt", "eq", "gt"][Math.sign(compareVersions(left, right)) + 1] ?? "";
    return spawnSync("dpkg", ["--compare-versions", left, relation, right]).status === 0;
  };
  fc.assert(fc.property(version, version, agrees), { seed: 1, numRuns: 200 });
});

describe("resolving", () => {
  const indexOf = (...packages: string[]) =>
    new PackageIndex(packages.map((fields) => `Package: ${fields.replaceAll("; ", "\n")}\n`).join("\n"));
  const index = indexOf(
    "app; Version: 1; Pre-Depends: libc:any (>= 2); Depends: gawk | awk, tool; Recommends: extra",
    "tool; Version: 1; Depends: mawk, app",
    "libc; Version: 2; Multi-Arch: allowed",
    "gawk; Version: 1; Provides: awk; Priority: optional",
    "mawk; Version: 1; Provides: awk; Priority: required",
    "wine; Version: 1; Depends: libc:i386",
    "extra; Version: 1; Depends: libc (>> 2)",
  );
  const resolve = (name: string, ...installed: string[]) =>
    resolvePackages([name], index, indexOf(...installed)).map((chosen) => chosen.name);

  test("follows dependencies through cycles, and takes no alternative that is already met", () => {
    expect(resolve("app")).toEqual(["app", "libc", "tool", "mawk"]);
    expect(resolve("awk")).toEqual(["mawk"]);
  });

  test("takes an installed package again only when it is too old", () => {
    expect(resolve("app", "libc; Version: 2; Multi-Arch: allowed")).not.toContain("libc");
    expect(resolve("app", "libc; Version: 2~rc1; Multi-Arch: allowed")).toContain("libc");
  });

  test("takes the alternative that can be installed beside what is there", () => {
    const choices = indexOf(
      "app; Version: 1; Depends: a | b | c",
      "a; Version: 1; Conflicts: logger",
      "b; Version: 1",
      "c; Version: 1; Provides: mail; Conflicts: mail",
    );
    const installed = indexOf("log; Version: 1; Provides: logger; Breaks: b (<< 2), c (<< 1)");
    expect(resolvePackages(["app"], choices, installed).map(({ name }) => name)).toEqual(["app", "c"]);
  });

  test.each([
    ["Depends: libc:i386 | other", "other"],
    ["Depends: libc:amd64 | other", "libc"],
    ["Depends: libc:native | other", "libc"],
    ["Depends: libc:any (>= 1) | other", "libc"],
    ["Depends: plain:any | other", "other"],
    ["Depends: shim | other", "other"],
    ["Depends: shim:i386 | other", "plain"],
    ["Depends: libc | other; Conflicts: libc:i386", "libc"],
    ["Depends: plain | other; Conflicts: plain:any", "other"],
  ])("heeds the architecture in %s", (fields, chosen) => {
    const choices = indexOf(
      `app; Version: 1; ${fields}`,
      "libc; Version: 1; Multi-Arch: allowed",
      "plain; Version: 1; Provides: shim:i386",
      "other; Version: 1",
    );
    expect(resolvePackages(["app"], choices, indexOf()).map(({ name }) => name)).toEqual(["app", chosen]);
  });

  test("names what cannot be had", () => {
    expect(() => resolve("pyhton")).toThrow("no environment named pyhton");
    expect(() => resolve("extra")).toThrow("extra needs libc");
    expect(() => resolve("wine")).toThrow("needs libc:i386, but an environment holds packages for amd64 only");
  });
});

test.each([
  [
    "one line",
    { "sources.list": "# deb http://off.test/d sid main\ndeb [arch=amd64] http://a.test/d bookworm main\n" },
  ],
  [
    "paragraphs with CRLF, after a disabled one and the security archive",
    {
      "sources.list.d/debian.sources": [
        "Types: deb\nURIs: http://off.test/d\nSuites: trixie\nComponents: main\nEnabled: no\n",
        "Types: deb\nURIs: http://security.test/d\nSuites: trixie-security\nComponents: main\n",
        "Types: deb-src deb\n# A comment\nURIs: http://a.test/d\nSuites: trixie trixie-updates\nComponents: main\n",
      ]
        .join("\n")
        .replaceAll("\n", "\r\n"),
    },
  ],
  [
    "a file after a maker's own",
    {
      "sources.list.d/browser.list": "deb http://maker.test/d stable main\n",
      "sources.list.d/debian.list": "deb http://a.test/d stable main\n",
    },
  ],
])("the host's mirror is found in %s", (_, files) => {
  expect(mirrorOfApt(scratchFolder(files))).toBe("http://a.test/d");
});

test("Ubuntu's sources name no Debian mirror", () => {
  expect(mirrorOfApt(scratchFolder({ "sources.list": "deb http://u.test/ubuntu noble main\n" }))).toBeUndefined();
});

describe("a mirror", async () => {
  const { privateKey, publicKey } = await generateKey({ userIDs: [{ name: "Not Debian" }], format: "object" });
  const sha256 = createHash("sha256").update("index").digest("hex");
  const DATE = "Date: Sat, 01 Jan 2022 00:00:00 +0000";
  const RELEASE = `${DATE}\nCodename: trixie\nVersion: 13.1\nSHA256:\n ${sha256} 5 main/binary-amd64/Packages.xz`;
  const signed = async (text: string, date?: Date) =>
    sign({ message: await createCleartextMessage({ text }), signingKeys: privateKey, date });
  const tomorrow = new Date(Date.now() + 86_400_000);
  const serve = async (release: string, index = "index") => {
    const files = { "dists/trixie/InRelease": release, "dists/trixie/main/binary-amd64/Packages.xz": index };
    const server = await serveFolder(scratchFolder(files));
    const mirror = new Mirror(new URL(server.url), scratchFolder());
    return { ...server, mirror, release: () => readRelease(mirror, publicKey.armor()) };
  };

  test("is asked only once for a file that matches its signed digest", async () => {
    const { mirror, release, asked } = await serve(await signed(RELEASE));
    const { indexFile } = await release();
    await mirror.download(indexFile);
    expect([String(await mirror.download(indexFile)), asked.length]).toEqual(["index", 2]);
  });

  test.each([true, false])(
    "gives the rest of a download that was cancelled (takes ranges: %s)",
    async (takesRanges) => {
      const ranges: unknown[] = [];
      const { url } = await listen(({ headers }, response) => {
        if (ranges.push(headers.range) === 1) response.write("in");
        else response.writeHead(takesRanges ? 206 : 200).end(takesRanges ? "dex" : "index");
      });
      const [folder, canceller] = [scratchFolder(), new AbortController()];
      const file = { path: "f", sha256, sizeBytes: 5 };
      const cancelled = new Mirror(new URL(url), folder, canceller.signal).download(file, () => canceller.abort());
      await expect(cancelled).rejects.toMatchObject({ name: "AbortError" });
      expect([String(await new Mirror(new URL(url), folder).download(file)), ranges]).toEqual([
        "index",
        [undefined, "bytes=2-"],
      ]);
    },
  );

  test("is asked again after a rate limit", async () => {
    const statuses = [429, 200];
    const { url } = await listen((_, response) => response.writeHead(statuses.shift()).end("index"));
    const file = { path: "f", sha256, sizeBytes: 5 };
    expect(String(await new Mirror(new URL(url), scratchFolder()).download(file))).toBe("index");
  });

  test.skipIf(lacks(findProgram("xz"), "xz-utils"))("that is being updated gives the index by its digest", async () => {
    const index = execFileSync("xz", { input: "Package: a\nVersion: 1\n" });
    const digest = createHash("sha256").update(index).digest("hex");
    const release = `Acquire-By-Hash: yes\n${RELEASE.replace(`${sha256} 5`, `${digest} ${index.length}`)}`;
    const files = {
      "dists/trixie/InRelease": await signed(release),
      "dists/trixie/main/binary-amd64/Packages.xz": "a newer one",
      [`dists/trixie/main/binary-amd64/by-hash/SHA256/${digest}`]: index,
    };
    const mirror = new Mirror(new URL((await serveFolder(scratchFolder(files))).url), scratchFolder());
    const read = await readIndex(mirror, await readRelease(mirror, publicKey.armor()), {});
    expect(read.get("a").version).toBe("1");
  });

  test("is refused a file that does not", async () => {
    const { mirror, release } = await serve(await signed(RELEASE), "other");
    await expect(mirror.download((await release()).indexFile)).rejects.toThrow("does not match");
  });

  test.each([
    ["altered", async () => (await signed(RELEASE)).replace("13.1", "13.2"), "not signed"],
    ["unsigned", async () => RELEASE, "not signed"],
    ["another release's", () => signed(RELEASE.replace("trixie", "buster")), "describes buster"],
    ["expired", () => signed(`Valid-Until: Sat, 01 Jan 2022 00:00:00 UTC\n${RELEASE}`), "has expired"],
    ["of an unreadable expiry", () => signed(`Valid-Until: soon\n${RELEASE}`), "Valid-Until that cannot be read"],
    ["undated", () => signed(RELEASE.replace(DATE, "Label: Debian")), "no Date"],
    ["ahead of the clock", () => signed(RELEASE.replace(DATE, `Date: ${tomorrow.toUTCString()}`), tomorrow), "clock"],
  ])("is refused an index that is %s", async (_, text, why) => {
    await expect((await serve(await text())).release()).rejects.toThrow(why);
  });

  test.each([
    ["that someone else signed", async () => (await serve(await signed(RELEASE))).url, /not signed by Debian/],
    ["that is down", async () => (await deadAddress()).replace("//", "//me:hidden@"), /at http:..127.*not be reached/],
  ])("%s ends `env add` in one sentence", async (_, address, sentence) => {
    const { status, stderr } = await bothyIn().run(["env", "add", "base"], { env: { BOTHY_MIRROR: await address() } });
    expect([status, ...stderr.trimEnd().split("\n")]).toEqual([
      1,
      ...[sentence, /BOTHY_MIRROR/].map((pattern) => expect.stringMatching(pattern)),
    ]);
  });
});
