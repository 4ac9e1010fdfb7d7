// The tool that reads a web page, under the same policy as the sandbox's network.

import { z } from "zod";
import { joinBytes } from "../../core/bytes.ts";
import type { Connection } from "../../ports/network.ts";
import { canonicalHost } from "../../sandbox/network/addresses.ts";
import { noRelay } from "../../sandbox/network/gateway.ts";
import type { AskHost } from "../../sandbox/network/policy.ts";
import type { Web } from "../host.ts";
import { untilAborted } from "../lazy-machine.ts";
import { defineTool, MAX_RESULT_CHARACTERS, type ToolContext } from "../tool.ts";
import { textOfPage } from "./page-text.ts";

const MAX_REDIRECTS = 5;
const MAX_BODY_BYTES = 2 * 2 ** 20;
const TIMEOUT_MS = 30_000;
/** Leaves room for the remark that says what was cut. */
const MAX_SHOWN_CHARACTERS = MAX_RESULT_CHARACTERS - 2000;
const REDIRECTS = [301, 302, 303, 307, 308];
const TEXT_TYPE = /^text\/|json|xml|javascript|yaml|toml|^$/;

function urlOf(typed: string, base?: URL): URL {
  const url = URL.canParse(typed, base) ? new URL(typed, base) : undefined;
  if (url?.protocol === "http:" || url?.protocol === "https:") return url;
  throw new Error(`${typed} is not an http or https address.`);
}

async function reach(web: Web, url: URL, { rights, signal }: ToolContext): Promise<Connection> {
  const host = canonicalHost(url.hostname.replace(/^\[|\]$/g, ""));
  if (!host) throw new Error(`${url.hostname} is not a host.`);
  const port = Number(url.port || (url.protocol === "https:" ? 443 : 80));
  // The time limit is for dialling, and not for a person who is thinking.
  const timed: Pick<Web, "resolve" | "dial"> = {
    resolve: (name) => web.resolve(name),
    dial: (address, at, given) => web.dial(address, at, AbortSignal.any([given, AbortSignal.timeout(TIMEOUT_MS)])),
  };
  const ask: AskHost = (wanted) => rights.mayReach(wanted, url.href);
  return untilAborted((await rights.network()).dial(timed, host, port, signal, ask), signal);
}

async function readBounded({ body }: Response): Promise<{ bytes: Uint8Array; isWhole: boolean }> {
  const chunks: Uint8Array[] = [];
  const reader = body?.getReader();
  for (let sizeBytes = 0; sizeBytes <= MAX_BODY_BYTES; ) {
    const { value } = (await reader?.read()) ?? {};
    if (!value) return { bytes: joinBytes(chunks), isWhole: true };
    chunks.push(value);
    sizeBytes += value.length;
  }
  await reader?.cancel();
  return { bytes: joinBytes(chunks).subarray(0, MAX_BODY_BYTES), isWhole: false };
}

function decode(bytes: Uint8Array, contentType: string): string {
  try {
    return new TextDecoder(/charset="?([\w-]+)/i.exec(contentType)?.[1]).decode(bytes);
  } catch {
    return new TextDecoder().decode(bytes);
  }
}

async function show(url: URL, response: Response, offset: number, { redactor }: ToolContext): Promise<string> {
  const type = response.headers.get("content-type")?.toLowerCase() ?? "";
  if (!TEXT_TYPE.test(type))
    throw new Error(`${url.host} answered ${response.status} with ${type}, which is not text.`);
  const { bytes, isWhole } = await readBounded(response);
  const source = decode(bytes, type);
  await redactor.lookFar();
  const text = redactor.redact(type.includes("html") ? textOfPage(source, url) : source);
  const end = offset + MAX_SHOWN_CHARACTERS;
  const atEnd = isWhole ? "" : " Only its first 2 MiB were read.";
  const more = end < text.length ? ` Use offset ${end} for more.` : atEnd;
  return `${text.slice(offset, end)}\n[Status ${response.status} from ${url.href.slice(0, 1000)}.${more}]`;
}

export const fetchUrl = defineTool({
  name: "fetch_url",
  isReadOnly: true,
  description: "Get a web page or file as text. The person must allow its host.",
  schema: z.object({
    url: z.string().min(1).max(8000),
    offset: z.int().min(0).nullish().describe("How many characters to skip"),
  }),
  execute: async ({ url: typed, offset }, context) => {
    const { web } = context.host;
    if (!web) throw noRelay();
    let url = urlOf(typed);
    for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
      const connection = await reach(web, url, context);
      const limit = AbortSignal.any([context.signal, AbortSignal.timeout(TIMEOUT_MS)]);
      try {
        await context.goingOutside();
        const response = await web.get(url, connection, limit);
        const location = REDIRECTS.includes(response.status) && response.headers.get("location");
        if (!location) return { text: await show(url, response, offset ?? 0, context), isError: !response.ok };
        url = urlOf(location, url);
      } catch (error) {
        throw limit.aborted ? new Error(`${url.host} took more than ${TIMEOUT_MS / 1000} seconds to answer.`) : error;
      } finally {
        connection.close();
      }
    }
    throw new Error(`${typed} redirects more than ${MAX_REDIRECTS} times.`);
  },
});
