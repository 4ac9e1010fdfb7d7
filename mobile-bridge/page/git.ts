// What a phone lends to Git: HTTP, with a token that native code adds.

import { BothyError } from "../../worker/errors.ts";
import { parseAddress } from "../../worker/git/address.ts";
import { PORTABLE_CODEC } from "../../worker/git/codec.ts";
import { httpExchange } from "../../worker/git/http.ts";
import type { GitHost } from "../../worker/ports/git.ts";
import type { Native } from "../channel/capabilities.ts";
import { nativeFetch } from "./fetch.ts";

/** Says only that there is a token. The request loses it, and gains the real one. */
const KEPT_NATIVELY = { username: "", password: "[token]" };

const slotOf = (address: string | URL): string => `git/${new URL(address).origin}`;

function overHttp(address: string): string {
  const { scheme, text } = parseAddress(address);
  if (scheme !== "ssh") return text;
  throw new BothyError("git-unsupported", "A phone cannot use Git over SSH. Use the remote's https address.");
}

export const enterGitToken = (native: Native, address: string): Promise<boolean> =>
  native("secret.enter", { slot: slotOf(overHttp(address)) });

export function nativeGit(native: Native): Required<GitHost> {
  const exchange = httpExchange(
    async (url) => ((await native("secret.has", { slot: slotOf(url) })) ? KEPT_NATIVELY : undefined),
    (url, init) => {
      const isSignedIn = new Headers(init?.headers).has("authorization");
      return nativeFetch(native, isSignedIn ? { slot: slotOf(String(url)), header: "basic" } : null)(url, init);
    },
  );
  return {
    exchange: async (address, ...rest) => exchange(overHttp(address), ...rest),
    signIn: async (origin, credential) => {
      if (credential) throw new BothyError("git-sign-in", "On a phone a token is typed into the system's own dialog.");
      await native("secret.delete", { slot: slotOf(origin) });
    },
    settings: async () => ({ config: {} }),
    codec: async () => PORTABLE_CODEC,
  };
}
