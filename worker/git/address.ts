// A remote's address, checked before anything is sent to it.

import { BothyError } from "../errors.ts";

export interface Address {
  readonly scheme: "https" | "http" | "ssh";
  /** An IPv6 address has no brackets. */
  readonly host: string;
  /** Left out, the usual one, or for SSH the one in its configuration. */
  readonly port?: number;
  /** For SSH. */
  readonly user?: string;
  readonly path: string;
  /** Fit to show and to store: it holds no credential. */
  readonly text: string;
}

const MAX_ADDRESS_CHARACTERS = 2000;
const SCP_LIKE = /^(?:([^@/:]+)@)?(\[[\da-f:]+\]|[^@/:]{2,}):(?!\/\/|:)(.+)$/i;
/** None starts with a dash, which `ssh` or the program that it runs would take for an option. */
const HOST = /^(?:\w[\w.-]*|[\da-f:]+)$/i;
const USER = /^\w[\w.+-]*$/;

// What was typed is never repeated, since it may hold a token.
const refused = (why: string): BothyError => new BothyError("git-address", `The remote's address ${why}.`);
const bare = (host: string): string => host.replace(/^\[|\]$/g, "");

function sshAddress(parts: Omit<Address, "scheme">): Address {
  const { host, user, path } = parts;
  if (!HOST.test(host) || (user !== undefined && !USER.test(user)) || /^-|^\/?$|\p{Cc}/u.test(path))
    throw refused("has a user, host or path that SSH cannot be given");
  return { scheme: "ssh", ...parts };
}

/** A credential in an address that is already stored is passed over. In a new one it is refused. */
export function parseAddress(typed: string, isStored = false): Address {
  const text = typed.trim();
  if (text.length > MAX_ADDRESS_CHARACTERS || /[\p{Cc}\p{Cf}\\"]/u.test(text))
    throw refused("is too long, or holds a character that no address has");
  const [, user, host, path] = SCP_LIKE.exec(text) ?? [];
  if (host && path && !/^(?:https?|file)$/i.test(host)) return sshAddress({ user, host: bare(host), path, text });
  const url = URL.canParse(text) ? new URL(text) : undefined;
  const scheme = url?.protocol.slice(0, -1);
  if (!url?.hostname || (scheme !== "https" && scheme !== "http" && scheme !== "ssh"))
    throw refused("is neither HTTPS nor SSH");
  if (url.search || url.hash || /%(?![\da-f]{2})|%0[\da-f]/i.test(url.pathname)) throw refused("is not a repository's");
  if (url.password && !isStored) throw refused("holds a password, which would be stored with the repository");
  url.password = "";
  const place = { host: bare(url.hostname), port: url.port ? Number(url.port) : undefined };
  if (scheme === "ssh") {
    const path = decodeURIComponent(url.pathname).replace(/^\/~/, "~");
    return sshAddress({ ...place, user: url.username || undefined, path, text: url.href });
  }
  url.username = "";
  return { scheme, ...place, path: url.pathname, text: url.href.replace(/\/+$/, "") };
}

/** Whether nobody on the way could read a credential that is sent there. */
export const isPrivateWay = ({ protocol, hostname }: URL): boolean =>
  protocol === "https:" || /^(?:localhost|127(?:\.\d+){3}|\[::1\])$/.test(hostname);

/** What a credential for this address is kept under. */
export function originOf(typed: string): string {
  const { scheme, text } = parseAddress(typed);
  if (scheme === "ssh") throw refused("is for SSH, which uses your keys and needs no sign-in");
  if (!isPrivateWay(new URL(text))) throw refused("is plain HTTP, over which no credential is sent");
  return new URL(text).origin;
}
