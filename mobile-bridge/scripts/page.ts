// Builds the page and its assets. Nothing is fetched by address on a phone, so scripts name each other as `asset:/NAME`.

import { createHash } from "node:crypto";
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { type BuildOptions, build, type ImportKind, type Plugin } from "esbuild";
import { PAGE_ADDRESS, TOKEN_MARK } from "../channel/frames.ts";
import { STATIC_IMPORT } from "../page/imports.ts";

const SHARED: BuildOptions = {
  bundle: true,
  minify: true,
  target: ["safari17.4", "chrome120"],
  jsx: "automatic",
  logLevel: "error",
  // Code shared with the browser host finds dist/ two folders up from here.
  define: { "import.meta.url": JSON.stringify(`${PAGE_ADDRESS}hosts/browser/`) },
};

const phonesWorkspaces: Plugin = {
  name: "the phone's workspaces",
  setup: ({ onResolve }) =>
    onResolve({ filter: /\/workspace-list\.ts$/ }, () => ({ path: resolve("mobile-bridge/page/workspace-list.ts") })),
};

/** Vite's way to import a file's text. */
const rawText: Plugin = {
  name: "raw text",
  setup: ({ onLoad }) =>
    onLoad({ filter: /\.js$/ }, ({ path, suffix }) =>
      suffix === "?raw" ? { contents: readFileSync(path), loader: "text" } : undefined,
    ),
};

const MAIN = "mobile-bridge/page/main.ts";
const MAIN_OPTIONS = {
  ...SHARED,
  entryPoints: [MAIN],
  format: "esm",
  splitting: true,
  publicPath: "asset:/",
  loader: { ".woff2": "dataurl", ".svg": "dataurl", ".woff": "empty", ".ttf": "empty" },
  plugins: [phonesWorkspaces, rawText],
  write: false,
} satisfies BuildOptions;

/**
 * esbuild makes a script for each set of entries that share code, so the start would be dozens, each a blob to load.
 * It falls into one once all that loads later imports the whole of it.
 */
async function oneStart(outdir: string): Promise<Plugin> {
  const { inputs } = (await build({ ...MAIN_OPTIONS, outdir, minify: false, metafile: true })).metafile;
  const importsOf = (file: string, wanted: ImportKind): string[] =>
    (inputs[file]?.imports ?? []).filter(({ kind }) => kind === wanted).map(({ path }) => path);
  const start = new Set([MAIN]);
  for (const file of start) for (const other of importsOf(file, "import-statement")) start.add(other);
  const later = Object.keys(inputs).flatMap((file) => importsOf(file, "dynamic-import"));
  const changed = new Set(later.filter((file) => !start.has(file)).map((file) => resolve(file)));
  const line = `import ${JSON.stringify(resolve(MAIN))};`;
  return {
    name: "one start",
    setup: ({ onLoad }) =>
      onLoad({ filter: /\.tsx?$/ }, ({ path }) =>
        changed.has(path) ? { contents: line + readFileSync(path, "utf8"), loader: "default" } : undefined,
      ),
  };
}

function html(script: string): string {
  const hash = createHash("sha256").update(script).digest("base64");
  const policy = [
    "default-src 'none'",
    `script-src 'sha256-${hash}' blob: 'wasm-unsafe-eval'`,
    "worker-src blob:",
    "style-src 'unsafe-inline'",
    "font-src data:",
    "img-src data: blob:",
    "base-uri 'none'",
    "form-action 'none'",
  ];
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy.join("; ")}">
<meta name="viewport" content="width=device-width, initial-scale=1, viewport-fit=cover, interactive-widget=resizes-content">
<meta name="color-scheme" content="light dark">
<meta name="token" content="${TOKEN_MARK}">
<title>Bothy</title>
<div id="root"></div>
<script>${script}</script>
</html>
`;
}

export async function buildPage(folder: string): Promise<void> {
  mkdirSync(folder, { recursive: true });
  const [boot, main] = await Promise.all([
    build({ ...SHARED, entryPoints: ["mobile-bridge/page/boot.ts"], write: false }),
    build({ ...MAIN_OPTIONS, outdir: folder, plugins: [...MAIN_OPTIONS.plugins, await oneStart(folder)] }),
    build({
      ...SHARED,
      entryPoints: ["mobile-bridge/page/sandbox-worker.ts", "hosts/browser/search-worker.ts"],
      entryNames: "[name]",
      outdir: folder,
    }),
  ]);
  const files = new Map(
    main.outputFiles?.map(({ path, text }) => [basename(path), text.replaceAll('import("asset:/', 'bothyImport("')]),
  );
  const first = new Set(["main.js"]);
  for (const name of first) {
    for (const [, other = ""] of files.get(name)?.matchAll(STATIC_IMPORT) ?? []) first.add(other);
  }
  const start = Object.fromEntries(Array.from(first, (name) => [name, files.get(name)]));
  writeFileSync(join(folder, "start.json"), JSON.stringify(start));
  for (const [name, text] of files) {
    // main.css holds the styles of every script.
    if (name === "main.css" || !(first.has(name) || name.endsWith(".css"))) writeFileSync(join(folder, name), text);
  }
  writeFileSync(join(folder, "index.html"), html(boot.outputFiles?.[0]?.text ?? ""));
  for (const name of ["core.wasm", "core-without-guest.wasm"]) copyFileSync(join("dist", name), join(folder, name));
}
