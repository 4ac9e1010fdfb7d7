// What a guest with a network is told: where to ask for names, whom to trust, and where its packages come from.

import { toBytes } from "../../core/bytes.ts";
import { BothyError } from "../../errors.ts";
import type { Network } from "../../ports/network.ts";
import type { Tree } from "../../ports/tree.ts";
import type { FileChange } from "../../workspace/file-change.ts";
import { parentOf } from "../../workspace/paths.ts";
import { MemoryTree } from "../memory-tree.ts";
import type { NetworkOptions } from "./policy.ts";

const BUNDLE = "etc/ssl/certs/ca-certificates.crt";
/** Where `update-ca-certificates` finds them again. */
const EXTRA = "usr/local/share/ca-certificates/host.crt";
const APT_SOURCES = "etc/apt/sources.list";
const APT_LISTS = "var/lib/apt/lists";
const APT_SETTINGS_FILE = "etc/apt/apt.conf.d/bothy";
/** Translations would nearly double what `apt update` fetches. Packages stay, so that they can be installed offline. */
const APT_SETTINGS = `Acquire::Languages "none";
Binary::apt::APT::Keep-Downloaded-Packages "true";
`;
/** Stands before apt on the PATH until it has a list of packages, so that a first `apt install` finds any. */
const APT_FIRST_USE = `#!/bin/sh
case " $* " in *" install "*) ls /${APT_LISTS}/*_Packages* >/dev/null 2>&1 || /usr/bin/apt-get update -qq >&2 ;; esac
exec "/usr/bin/\${0##*/}" "$@"
`;
const MAX_RELEASE_BYTES = 4096;

export interface GuestSettings {
  readonly system: Tree;
  readonly variables: Readonly<Record<string, string>>;
}

export function mirrorAt(typed: string): URL {
  if (/^https?:/i.test(typed) && URL.canParse(typed)) return new URL(typed);
  throw new BothyError("usage", `A mirror for the sandbox must be an http or https address, not ${typed}.`);
}

async function hasOwnSources(system: Tree): Promise<boolean> {
  const parts = `${APT_SOURCES}.d`;
  return Boolean(
    (await system.stat(APT_SOURCES)) || ((await system.stat(parts)) && (await system.list(parts)).length > 0),
  );
}

async function aptSources(system: Tree, network: Network, chosen: string | undefined): Promise<string | undefined> {
  const path = "usr/lib/os-release";
  const release =
    (await system.stat(path))?.kind === "file" ? await system.read(path, 0, MAX_RELEASE_BYTES) : undefined;
  const suite = new TextDecoder().decode(release).match(/^VERSION_CODENAME="?(\w+)/m)?.[1];
  if (chosen) return suite && `deb ${mirrorAt(chosen)} ${suite} main\n`;
  const hasOwn = await hasOwnSources(system);
  const mirror = await network.debianMirror();
  if (!mirror) return undefined;
  const { protocol, host, pathname } = new URL(mirror);
  // Without the host's password for it, if it has one.
  return suite && !hasOwn && protocol !== "file:" ? `deb ${protocol}//${host}${pathname} ${suite} main\n` : undefined;
}

async function withFiles(system: Tree, files: Readonly<Record<string, string | undefined>>): Promise<Tree> {
  const tree = new MemoryTree(system);
  for (const [path, text] of Object.entries(files)) {
    if (!text) continue;
    const mode = text.startsWith("#!") ? 0o755 : 0o644;
    const changes: FileChange[] = [{ op: "write", path, content: toBytes(text), mode }];
    for (let folder = parentOf(path); folder !== "" && !(await tree.stat(folder)); folder = parentOf(folder)) {
      changes.unshift({ op: "folder", path: folder });
    }
    await tree.apply(changes);
  }
  return tree;
}

async function listedSources(system: Tree): Promise<string[]> {
  const lists = (await system.stat(APT_LISTS))?.kind === "folder" ? await system.list(APT_LISTS) : [];
  return lists.flatMap(({ name }) => {
    const [, place, suite] = /^(.+)_dists_([^_]+)_InRelease$/.exec(name) ?? [];
    return place ? [`deb http://${place.replaceAll("_", "/")} ${suite} main\n`] : [];
  });
}

/** With no network, apt is given the sources whose lists it has, so that it finds the packages that it has fetched. */
export async function withAptSources(system: Tree): Promise<Tree> {
  const sources = await listedSources(system);
  if (sources.length === 0 || (await hasOwnSources(system))) return system;
  return withFiles(system, { [APT_SOURCES]: sources.join(""), [APT_SETTINGS_FILE]: APT_SETTINGS });
}

export async function guestSettings(
  system: Tree,
  network: Network,
  { mirrors = {} }: NetworkOptions,
): Promise<GuestSettings> {
  const { common, extra } = await network.authorities();
  const variables: Record<string, string> = {};
  if (extra.length > 0) {
    // These programs carry lists of their own.
    variables.NODE_EXTRA_CA_CERTS = `/${EXTRA}`;
    for (const name of ["SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "PIP_CERT"]) variables[name] = `/${BUNDLE}`;
  }
  if (mirrors.pip) {
    const { href, protocol, host } = mirrorAt(mirrors.pip);
    variables.PIP_INDEX_URL = href;
    if (protocol === "http:") variables.PIP_TRUSTED_HOST = host;
  }
  if (mirrors.npm) variables.npm_config_registry = mirrorAt(mirrors.npm).href;
  const lines = (blocks: readonly string[]): string => blocks.map((block) => `${block}\n`).join("");
  const sources = await aptSources(system, network, mirrors.apt);
  const firstUse = sources && (await listedSources(system)).length === 0 ? APT_FIRST_USE : undefined;
  const files = {
    "etc/resolv.conf": "nameserver 127.0.0.1\n",
    [BUNDLE]: lines([...extra, ...common]),
    [EXTRA]: lines(extra),
    [APT_SETTINGS_FILE]: APT_SETTINGS,
    [APT_SOURCES]: sources,
    "usr/local/sbin/apt": firstUse,
    "usr/local/sbin/apt-get": firstUse,
  };
  return { system: await withAptSources(await withFiles(system, files)), variables };
}
