// Git's smart protocol over HTTP, for a host to lend. A credential goes only to the origin that it is for.

import { toBytes } from "../core/bytes.ts";
import { BothyError } from "../errors.ts";
import type { GitCredential, GitHost } from "../ports/git.ts";
import { isPrivateWay, parseAddress } from "./address.ts";

/** A pack is held in memory while it is indexed. */
export const MAX_TRANSFER_BYTES = 2 ** 30;
const MAX_REDIRECTS = 5;
const MAX_QUOTED_CHARACTERS = 300;

export const tooMuch = (): BothyError =>
  new BothyError("git-unsupported", "The remote sent over 1 GiB, which is more than Bothy's Git takes at once.");

const basic = ({ username, password }: GitCredential): string =>
  `Basic ${btoa(String.fromCharCode(...toBytes(`${username}:${password}`)))}`;

async function bodyOf({ body }: Response): Promise<Uint8Array> {
  let sizeBytes = 0;
  const bounded = new TransformStream<Uint8Array, Uint8Array>({
    transform: (chunk, stream) => {
      sizeBytes += chunk.length;
      if (sizeBytes > MAX_TRANSFER_BYTES) throw tooMuch();
      stream.enqueue(chunk);
    },
  });
  return new Uint8Array(await new Response(body?.pipeThrough(bounded)).arrayBuffer());
}

async function refusal(response: Response, { host }: URL, credential?: GitCredential): Promise<BothyError> {
  const { status, headers } = response;
  const said = headers.get("content-type")?.startsWith("text/plain") ? (await response.text()).trim() : "";
  const hidden = credential ? said.replaceAll(credential.password, "[token]") : said;
  const remark = hidden && ` It said: ${hidden.slice(0, MAX_QUOTED_CHARACTERS)}`;
  if (status === 401 || status === 403)
    return new BothyError("git-sign-in", `${host} ${credential ? "refused the token" : "wants a sign-in"}.${remark}`);
  const meanings: Record<number, string> = { 200: "is no Git server", 404: "has no such repository" };
  const what = meanings[status] ?? `answered ${status}`;
  return new BothyError("git-remote", `${host} ${what}.${remark}`);
}

/** `credentialFor` is asked only once a server has asked. */
export function httpExchange(
  credentialFor: (url: URL) => Promise<GitCredential | undefined>,
  reach: typeof fetch = (url, init) => fetch(url, init),
): GitHost["exchange"] {
  /** What listing the refs has shown of an address, for the request that follows. */
  const known = new Map<string, { readonly base: string; readonly credential?: GitCredential }>();
  return async (address, service, request, signal) => {
    const { text } = parseAddress(address);
    const home = new URL(text);
    const key = `${service} ${text}`;
    let { base, credential } = (request && known.get(key)) ?? { base: text, credential: undefined };
    const send = (redirect: RequestInit["redirect"]): Promise<Response> =>
      reach(request ? `${base}/${service}` : `${base}/info/refs?service=${service}`, {
        method: request ? "POST" : "GET",
        headers: {
          ...(request && { "content-type": `application/x-${service}-request` }),
          ...(credential && { authorization: basic(credential) }),
        },
        body: request as Uint8Array<ArrayBuffer> | undefined,
        credentials: "omit",
        redirect,
        signal,
      });
    try {
      for (let turns = 0; ; turns++) {
        let response = await send("manual");
        // A browser hides where a redirect leads until it has followed it, which it does without the credential.
        if (response.type === "opaqueredirect") response = await send("follow");
        const isMoved = response.status >= 300 && response.status < 400;
        const moved = response.redirected ? response.url : isMoved && response.headers.get("location");
        if (moved && turns < MAX_REDIRECTS) {
          const { origin, pathname } = new URL(moved, response.url);
          base = origin + pathname.replace(/\/(?:info\/refs|git-\w+-pack)$/, "");
          if (origin !== home.origin) throw new BothyError("git-remote", `${text} has moved to ${base}.`);
          await response.body?.cancel();
          continue;
        }
        if (response.status === 401 && !credential) {
          if (!isPrivateWay(home))
            throw new BothyError("git-address", `${home.host} wants a sign-in, which is never sent over plain HTTP.`);
          credential = await credentialFor(new URL(base));
          if (credential) {
            await response.body?.cancel();
            continue;
          }
        }
        if (!response.ok || !response.headers.get("content-type")?.startsWith(`application/x-${service}-`))
          throw await refusal(response, home, credential);
        if (request) known.delete(key);
        else known.set(key, { base, credential });
        return await bodyOf(response);
      }
    } catch (cause) {
      if (cause instanceof BothyError || signal?.aborted) throw cause;
      const { code } = Object(Object(cause).cause);
      throw new BothyError("git-unreachable", `${home.host} could not be reached${code ? ` (${code})` : ""}.`, {
        cause,
      });
    }
  };
}
