// What a host lends to Git: the way to a remote, with credentials that the engine never sees.

import type { Awaitable } from "./tree.ts";

export type GitService = "git-upload-pack" | "git-receive-pack";

export interface GitCredential {
  readonly username: string;
  /** A token, usually. */
  readonly password: string;
}

export interface GitSettings {
  /** By names in lower case, such as `user.name`. */
  readonly config: Readonly<Record<string, string>>;
  /** Patterns that are ignored in every repository. */
  readonly ignored?: string;
}

export interface GitCodec {
  sha1(bytes: Uint8Array): Awaitable<Uint8Array>;
  /** In zlib's format, at its quickest level, as Git writes new objects. */
  deflate(bytes: Uint8Array): Uint8Array;
  /** The stream at the start of `bytes`, which never gives more than `sizeBytes`. */
  inflate(bytes: Uint8Array, sizeBytes: number): Uint8Array;
}

export interface GitHost {
  /** One round of Git's smart protocol. With no request, it gives the advertisement of refs, as HTTP frames it. */
  exchange(address: string, service: GitService, request?: Uint8Array, signal?: AbortSignal): Promise<Uint8Array>;
  /** Keeps a credential for one origin, or with none forgets it. */
  signIn(origin: string, credential?: GitCredential): Promise<void>;
  /** The person's own settings, for the repository at that place on the host. */
  settings?(location?: string): Promise<GitSettings>;
  /** The quickest that the host has. */
  codec?(): Promise<GitCodec>;
}
