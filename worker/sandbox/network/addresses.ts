// IP addresses: their one spelling, and whether they lie on the public internet.

const MAPPED_PREFIX = 0xffffn;
/** 64:ff9b::/96, behind which a NAT64 gateway puts all of IPv4. */
const NAT64_PREFIX = 0x64ff9bn << 64n;
const VERSION_4 = /^\d+\.\d+\.\d+\.\d+$/;

/** From IANA's registries of special addresses. */
const NOT_PUBLIC = [
  "0.0.0.0/8",
  "10.0.0.0/8",
  "100.64.0.0/10",
  "127.0.0.0/8",
  "169.254.0.0/16",
  "172.16.0.0/12",
  "192.0.0.0/24",
  "192.168.0.0/16",
  "198.18.0.0/15",
  "224.0.0.0/3",
  // Teredo and 6to4 tunnel to IPv4 addresses of any kind.
  "2001::/23",
  "2002::/16",
];
const PUBLIC = ["0.0.0.0/0", "2000::/3"];

/** A name in lower-case ASCII, or an address as `textOf` spells it. Undefined for what is neither. */
export function canonicalHost(typed: string): string | undefined {
  const url = `http://${typed.includes(":") ? `[${typed}]` : typed}`;
  if (/[\s/\\@?#%*[\]]/.test(typed) || !URL.canParse(url)) return undefined;
  const { hostname } = new URL(url);
  return hostname.startsWith("[") ? textOf(numberOf(hostname.slice(1, -1))) : hostname.replace(/\.$/, "");
}

/** Of a canonical host. */
export function isAddress(host: string): boolean {
  return host.includes(":") || VERSION_4.test(host);
}

/** The 128 bits of a canonical address, with IPv4 mapped into IPv6. */
function numberOf(address: string): bigint {
  if (VERSION_4.test(address))
    return address.split(".").reduce((sum, part) => (sum << 8n) | BigInt(part), MAPPED_PREFIX);
  const [head = [], tail = []] = address.split("::").map((half) => half.split(":").filter(Boolean));
  const groups = [...head, ...Array<string>(8 - head.length - tail.length).fill("0"), ...tail];
  return groups.reduce((sum, group) => (sum << 16n) | BigInt(`0x${group}`), 0n);
}

function textOf(bits: bigint): string {
  if (bits >> 32n === MAPPED_PREFIX) return [24n, 16n, 8n, 0n].map((shift) => (bits >> shift) & 0xffn).join(".");
  const groups = bits
    .toString(16)
    .padStart(32, "0")
    .replace(/(.{4})(?!$)/g, "$1:");
  return new URL(`http://[${groups}]`).hostname.slice(1, -1);
}

/** The address in these 16 bytes. */
export function addressOf(bytes: Uint8Array): string {
  return textOf(bytes.reduce((sum, byte) => (sum << 8n) | BigInt(byte), 0n));
}

function isIn(range: string, bits: bigint): boolean {
  const [start = "", length] = range.split("/");
  const freeBits = BigInt((start.includes(":") ? 128 : 32) - Number(length));
  return numberOf(start) >> freeBits === bits >> freeBits;
}

/** False for loopback, private and link-local addresses however they are spelt, and for what is no address. */
export function isPublic(typed: string): boolean {
  const address = canonicalHost(typed);
  if (!address || !isAddress(address)) return false;
  const given = numberOf(address);
  const bits = given >> 32n === NAT64_PREFIX ? (MAPPED_PREFIX << 32n) | (given & 0xffffffffn) : given;
  return PUBLIC.some((range) => isIn(range, bits)) && !NOT_PUBLIC.some((range) => isIn(range, bits));
}

/** Of a canonical host. */
export function isLoopback(host: string): boolean {
  return host === "::1" || (isAddress(host) && host.startsWith("127."));
}
