// Builds the package `bothy-mobile` into dist/mobile. Names after it are the environments to ship; by default, python.

import { execFileSync } from "node:child_process";
import { cpSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import manifest from "../../package.json" with { type: "json" };
import { writeNotices } from "../../scripts/notices.ts";
import { buildPage } from "./page.ts";

const OUT = "dist/mobile";
const ASSETS = join(OUT, "assets/bothy");
const NATIVE = ["android", "ios", "Package.swift", "BothyMobile.podspec"];

const node = (...args: string[]): void => void execFileSync(process.execPath, args, { stdio: ["ignore", 2, 2] });

const names = process.argv.length > 2 ? process.argv.slice(2) : ["python"];
rmSync(OUT, { recursive: true, force: true });
await buildPage(ASSETS);
node("dist/node/bothy.js", "env", "export", join(ASSETS, "environments"), ...names);
await build({
  bundle: true,
  entryPoints: ["mobile-bridge/react-native/index.ts"],
  outfile: join(OUT, "index.js"),
  format: "esm",
  target: "es2020",
  jsx: "automatic",
  external: ["react", "react-native", "react-native-webview"],
});
await build({
  bundle: true,
  entryPoints: ["mobile-bridge/scripts/check-bundle.ts"],
  outfile: join(OUT, "check-bundle.cjs"),
  platform: "node",
});
node("node_modules/typescript/bin/tsc", "-p", "mobile-bridge/tsconfig.types.json");
for (const name of NATIVE) cpSync(join("mobile-bridge", name), join(OUT, name), { recursive: true });
cpSync("LICENSE", join(OUT, "LICENSE"));
writeNotices(OUT);
const described = {
  name: "bothy-mobile",
  version: manifest.version,
  description: "Bothy's engine inside a native mobile app",
  license: manifest.license,
  main: "index.js",
  types: "types/mobile-bridge/react-native/index.d.ts",
  bin: { "bothy-check-bundle": "check-bundle.cjs" },
  peerDependencies: { react: ">=19.2", "react-native": ">=0.86", "react-native-webview": ">=17" },
};
writeFileSync(join(OUT, "package.json"), `${JSON.stringify(described, null, 2)}\n`);
console.error(`The package is in ${OUT}.`);
