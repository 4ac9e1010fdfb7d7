// The package as npm installs it: its listed files and its dependencies, away from the packages that built it.

import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { builtinModules } from "node:module";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { expect, test } from "vitest";
import manifest from "../../package.json" with { type: "json" };
import { scratchFolder } from "../support/scratch.ts";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const DEPENDENCIES = Object.keys(manifest.dependencies);

function projectWithBothy(files: Record<string, string>) {
  const project = scratchFolder(files);
  const packages = join(project, "node_modules");
  for (const part of ["package.json", ...manifest.files]) {
    cpSync(join(ROOT, part), join(packages, "bothy", part), { recursive: true });
  }
  for (const name of [...DEPENDENCIES, "@types/node"]) {
    mkdirSync(dirname(join(packages, name)), { recursive: true });
    symlinkSync(join(ROOT, "node_modules", name), join(packages, name));
  }
  return project;
}

test("the installed command runs, and a program that uses the library type-checks", () => {
  const project = projectWithBothy({
    "sums.csv": "a,b\n2,=A2*21\n",
    "main.mts": `
      import { Sandbox } from "bothy";
      const sandbox = await Sandbox.create({ files: { a: "1" } });
      export const output: string = (await sandbox.exec("cat a")).stdout;
      // @ts-expect-error
      sandbox.noSuchMethod();`,
  });
  const options = { cwd: project, encoding: "utf8", env: { HOME: scratchFolder() } } as const;
  const command = join("node_modules/bothy", manifest.bin.bothy);
  expect(execFileSync(process.execPath, [command, "sheet", "show", "sums.csv"], options)).toContain("42");

  const program = 'import { Sandbox } from "bothy"; console.log(typeof Sandbox.create)';
  expect(execFileSync(process.execPath, ["--input-type=module", "-e", program], options)).toBe("function\n");

  const tsc = join(ROOT, "node_modules/typescript/bin/tsc");
  const flags = ["--noEmit", "--strict", "--module", "nodenext", "--target", "es2022", "--types", "node"];
  expect(spawnSync(process.execPath, [tsc, ...flags, "main.mts"], options)).toMatchObject({ stdout: "", status: 0 });
});

test("no built file imports a package that is not installed with it", async () => {
  const entryPoints = ["dist/node", "dist/browser"].flatMap((folder) =>
    readdirSync(join(ROOT, folder))
      .filter((name) => /\.js(\.source)?$/.test(name))
      .map((name) => join(ROOT, folder, name)),
  );
  const options = { bundle: true, external: ["*"], format: "esm", outdir: "unused", write: false } as const;
  const { metafile } = await build({
    ...options,
    entryPoints,
    logLevel: "error",
    loader: { ".source": "js" },
    metafile: true,
  });
  const imported = Object.values(metafile.outputs).flatMap(({ imports }) => imports.map(({ path }) => path));
  const packages = imported.filter((path) => !/^(\.|node:)/.test(path) && !builtinModules.includes(path));
  expect(packages).toContain("sharp");
  const others = new Set(packages.filter((name) => !DEPENDENCIES.includes(name)));
  // `pg` and `ws` try these, and do without.
  expect([...others].sort()).toEqual(["bufferutil", "pg-native", "utf-8-validate"]);
});
