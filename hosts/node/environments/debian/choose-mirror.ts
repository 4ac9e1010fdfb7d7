// Which Debian mirror to use: the user's setting, else the one in the host's apt sources, else a public one.

import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { readNetworkSettings } from "../../network-settings.ts";
import { paragraphs, parseFields } from "./control.ts";

const PUBLIC_MIRROR = "https://ftp.debian.org/debian";
/** Suites of Debian's main archive. Ubuntu's, and those such as `trixie-security`, lie in other archives. */
const DEBIAN_SUITE = /^(stable|oldstable|testing|unstable|sid|bullseye|bookworm|trixie|forky|duke)$/;

interface AptSource {
  readonly uri: string;
  readonly suites: readonly string[];
  readonly components: readonly string[];
  readonly signedBy?: string;
}

const words = (text = ""): string[] => text.split(/\s+/).filter(Boolean);
const uncommented = (path: string): string => readFileSync(path, "utf8").replace(/^\s*#.*\n?/gm, "");

function oneLineSources(text: string): AptSource[] {
  const lines = text.matchAll(/^[ \t]*deb[ \t]+(\[.*?\])?[ \t]*(\S+)[ \t]+(\S+)([^#\n]*)/gm);
  return Array.from(lines, ([, options, uri = "", suite = "", components]) => ({
    uri,
    suites: [suite],
    components: words(components),
    signedBy: options?.match(/signed-by=(\S+)/)?.[1],
  }));
}

function paragraphSources(text: string): AptSource[] {
  return paragraphs(text.replace(/^#[^\n]*\n?/gm, ""))
    .map(parseFields)
    .filter((fields) => fields.get("enabled") !== "no" && words(fields.get("types")).includes("deb"))
    .flatMap((fields) =>
      words(fields.get("uris")).map((uri) => ({
        uri,
        suites: words(fields.get("suites")),
        components: words(fields.get("components")),
        signedBy: fields.get("signed-by"),
      })),
    );
}

/**
 * Makers' own repositories often use the suite `stable` too, but with a key of their own and in a file of their own.
 */
function isDebian({ suites, components, signedBy }: AptSource, file: string): boolean {
  if (!components.includes("main") || !suites.some((suite) => DEBIAN_SUITE.test(suite))) return false;
  return signedBy ? signedBy.includes("debian-archive") : /^(sources|debian|official).*\.\w+$/.test(file);
}

export function mirrorOfApt(aptFolder: string): string | undefined {
  const parts = join(aptFolder, "sources.list.d");
  const files = (existsSync(parts) ? readdirSync(parts).sort() : []).map((file) => [parts, file] as const);
  for (const [folder, file] of [[aptFolder, "sources.list"] as const, ...files]) {
    const path = join(folder, file);
    if (!/\.(list|sources)$/.test(file) || !existsSync(path)) continue;
    const sources = (file.endsWith(".list") ? oneLineSources : paragraphSources)(readFileSync(path, "utf8"));
    for (const { uri } of sources.filter((source) => isDebian(source, file))) {
      // Debian's cloud images name a file that lists mirrors.
      const list = uri.match(/^mirror\+file:(.+)/)?.[1];
      const mirror = list && existsSync(list) ? words(uncommented(list))[0] : uri;
      if (mirror && /^(https?|file):/.test(mirror)) return mirror;
    }
  }
  return undefined;
}

export function chooseMirror(): URL {
  const place =
    process.env.BOTHY_MIRROR || readNetworkSettings().mirrors.apt || mirrorOfApt("/etc/apt") || PUBLIC_MIRROR;
  const url = /^(https?|file):/.test(place) && URL.canParse(place) ? new URL(place) : pathToFileURL(resolve(place));
  if (!url.pathname.endsWith("/")) url.pathname += "/";
  return url;
}
