// The certificate authorities that this computer trusts.

import { readdirSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { rootCertificates } from "node:tls";
import type { Authorities } from "../../worker/ports/network.ts";

const FILE_VARIABLES = ["NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"];
/** Where an administrator adds them on Debian, Fedora and Arch. */
const FOLDERS = [
  "/usr/local/share/ca-certificates",
  "/etc/pki/ca-trust/source/anchors",
  "/etc/ca-certificates/trust-source/anchors",
];
/** Only certificates are taken, since such a file may hold a private key too. */
const CERTIFICATE = /-----BEGIN CERTIFICATE-----[\sA-Za-z0-9+/=]+-----END CERTIFICATE-----/g;

/** As for Node itself, a place that cannot be read adds nothing. */
function orNothing(read: () => string[]): string[] {
  try {
    return read();
  } catch {
    return [];
  }
}

export function hostAuthorities(): Authorities {
  const folders = [...FOLDERS, ...(process.env.SSL_CERT_DIR?.split(delimiter) ?? [])];
  const files = [
    ...FILE_VARIABLES.flatMap((name) => process.env[name] ?? []),
    ...folders.flatMap((folder) =>
      orNothing(() => readdirSync(folder, { recursive: true }).map((name) => join(folder, `${name}`))),
    ),
  ];
  const blocks = files.flatMap((file) => orNothing(() => readFileSync(file, "latin1").match(CERTIFICATE) ?? []));
  const keyOf = (block: string): string => block.replace(/\s/g, "");
  const extra = new Map(blocks.map((block) => [keyOf(block), block]));
  for (const block of rootCertificates) extra.delete(keyOf(block));
  return { common: rootCertificates, extra: [...extra.values()] };
}
