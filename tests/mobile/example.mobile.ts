// The example app, on the package as it is shipped.

import { execFile } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { strToU8, zipSync } from "fflate";
import { beforeAll, describe, expect, test } from "vitest";
import { lacksChromium } from "../support/chromium.ts";
import { lacks } from "../support/programs.ts";
import { scratchFolder } from "../support/scratch.ts";
import { PACKAGE } from "./native.ts";

const EXAMPLE = resolve("mobile-bridge/example");
const { PATH, BOTHY_CHROMIUM } = process.env;

/** A failure is given back, so that a test shows what was printed. */
const run = (program: string, args: string[], env = {}) =>
  promisify(execFile)(program, args, { cwd: EXAMPLE, env: { PATH, BOTHY_CHROMIUM, ...env }, maxBuffer: 1e8 }).then(
    ({ stdout, stderr }) => ({ code: 0, said: stdout + stderr }),
    ({ code, stdout, stderr }) => ({ code, said: stdout + stderr }),
  );
const tool = (name: string, ...args: string[]) => run(join(EXAMPLE, "node_modules/.bin", name), args);
const check = (args: string[], env = {}) => run(process.execPath, [join(PACKAGE, "check-bundle.cjs"), ...args], env);
const passes = ({ code, said }) => expect(code, said).toBe(0);

const isInstalled = () => existsSync(join(EXAMPLE, "node_modules/react-native"));
if (!isInstalled()) await run("npm", ["ci"], process.env);

describe.skipIf(lacks(isInstalled(), "React Native (`npm ci` in mobile-bridge/example)"))("the example", () => {
  beforeAll(async () => passes(await run(process.execPath, ["link-package.js"])));

  test("type-checks, as does the package, against React Native's own types", async () => {
    passes(await tool("tsc", "-p", "."));
  });

  test.for(["android", "ios"])("bundles with Metro for %s, with no secret in the bundle", async (platform) => {
    const bundle = join(scratchFolder(), "app.js");
    passes(await tool("metro", "build", "index.ts", "-p", platform, "-O", bundle, "-z", "true", "-j", "1"));
    expect(readFileSync(bundle, "utf8")).toMatch(/BothyExample[\s\S]*bothyFrame/);
    const system = process.platform === "darwin" ? "osx-bin" : "linux64-bin";
    const hermes = join(EXAMPLE, "node_modules/hermes-compiler/hermesc", system, "hermesc");
    passes(await run(hermes, ["-w", "-emit-binary", "-out", `${bundle}.hbc`, bundle]));
    passes(await check([bundle, `${bundle}.hbc`]));
  });

  test.skipIf(lacksChromium())("passes its components' tests, over the real page", async () => {
    const ran = await tool("jest", "--verbose");
    passes(ran);
    console.log(ran.said);
  });
});

describe("the check for secrets", () => {
  const key = ["sk", "ant", "a1".repeat(20)].join("-");

  test("passes the package's own assets", async () => {
    expect(await check([join(PACKAGE, "assets")])).toMatchObject({
      code: 0,
      said: expect.stringMatching(/No secret was found/),
    });
  });

  test("finds a key, a keystore and a known value inside an app, and prints none of them", async () => {
    const folder = scratchFolder({ ".env": "SERVICE_PASSWORD=correct-horse-9\n" });
    const app = zipSync({
      "assets/index.android.bundle": strToU8(`joinedtext${key}moretext`),
      "res/raw/upload.jks": strToU8("?"),
      "resources.arsc": Buffer.from("correct-horse-9", "utf16le"),
      "classes.dex": strToU8("a battery-staple-7 here"),
      "clean.txt": strToU8("a task-list and a desk-lamp"),
    });
    writeFileSync(join(folder, "app.apk"), app);
    const args = ["--secrets", join(folder, ".env"), join(folder, "app.apk")];
    const { code, said } = await check(args, { SIGNING_PASSWORD: "battery-staple-7" });
    expect([code, said.replaceAll(`${folder}/`, "").trim().split("\n")]).toEqual([
      1,
      [
        "app.apk/assets/index.android.bundle holds what looks like a key, at byte 10.",
        "app.apk/res/raw/upload.jks is a kind of file that holds secrets.",
        "app.apk/resources.arsc holds a value from .env.",
        "app.apk/classes.dex holds the value of SIGNING_PASSWORD.",
      ],
    ]);
  });

  test("does not pass what it could not read", async () => {
    const folder = scratchFolder({ "broken/app.ipa": "not a zip" });
    for (const path of [join(folder, "broken"), join(folder, "missing"), scratchFolder()]) {
      expect((await check([path])).code).toBe(2);
    }
  });
});
