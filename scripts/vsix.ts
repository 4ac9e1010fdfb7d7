// Builds the VS Code extension into dist/bothy.vsix, which is a zip with two files that describe it.

import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { relative } from "node:path";
import { build } from "esbuild";
import { strToU8, zipSync } from "fflate";
import { MANIFEST } from "../hosts/vscode/manifest.ts";

const OUT = "dist/vsix";
const TYPES = {
  json: "application/json",
  vsixmanifest: "text/xml",
  cjs: "application/javascript",
  js: "application/javascript",
  css: "text/css",
  svg: "image/svg+xml",
  md: "text/markdown",
  txt: "text/plain",
  woff2: "font/woff2",
};
const shared = { bundle: true, minify: true, write: false } as const;

const bundles = await Promise.all([
  build({
    ...shared,
    entryPoints: ["hosts/vscode/extension.ts"],
    outfile: `${OUT}/${MANIFEST.main}`,
    platform: "node",
    external: ["vscode"],
  }),
  build({
    ...shared,
    entryPoints: { preview: "web/documents/framed.tsx" },
    outdir: `${OUT}/preview`,
    format: "esm",
    splitting: true,
    loader: { ".svg": "dataurl", ".woff2": "file", ".woff": "empty", ".ttf": "empty" },
  }),
]);

const { name, version, publisher, displayName, description, engines } = MANIFEST;
const defaults = Object.entries(TYPES).map(
  ([ending, type]) => `<Default Extension=".${ending}" ContentType="${type}"/>`,
);
const texts = {
  "[Content_Types].xml": `<?xml version="1.0" encoding="utf-8"?>
<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">
  ${defaults.join("\n  ")}
</Types>`,
  "extension.vsixmanifest": `<?xml version="1.0" encoding="utf-8"?>
<PackageManifest Version="2.0.0" xmlns="http://schemas.microsoft.com/developer/vsx-schema/2011">
  <Metadata>
    <Identity Language="en-US" Id="${name}" Version="${version}" Publisher="${publisher}"/>
    <DisplayName>${displayName}</DisplayName>
    <Description>${description}</Description>
    <Properties>
      <Property Id="Microsoft.VisualStudio.Code.Engine" Value="${engines.vscode}"/>
    </Properties>
  </Metadata>
  <Installation>
    <InstallationTarget Id="Microsoft.VisualStudio.Code"/>
  </Installation>
  <Dependencies/>
  <Assets>
    <Asset Type="Microsoft.VisualStudio.Code.Manifest" Path="extension/package.json" Addressable="true"/>
  </Assets>
</PackageManifest>`,
  "extension/package.json": JSON.stringify(MANIFEST, undefined, 2),
};
const copies = {
  "extension/icon.svg": "hosts/vscode/icon.svg",
  "extension/LICENSE.txt": "LICENSE",
  "extension/NOTICES.txt": "dist/web/NOTICES.txt",
  "extension/README.md": "docs/vscode.md",
};
const files = Object.fromEntries([
  ...Object.entries(texts).map(([path, text]) => [path, strToU8(text)]),
  ...Object.entries(copies).map(([path, source]) => [path, readFileSync(source)]),
  ...bundles
    .flatMap(({ outputFiles }) => outputFiles)
    .map(({ path, contents }) => [`extension/${relative(OUT, path).replaceAll("\\", "/")}`, contents]),
]);
mkdirSync("dist", { recursive: true });
writeFileSync("dist/bothy.vsix", zipSync(files));
console.error("Built dist/bothy.vsix.");
