// What Bothy needs of a forge: its issues and, where it hosts the repository, its pull requests.

export const FORGE_KINDS = ["github", "gitlab", "gitea", "linear"] as const;
export type ForgeKind = (typeof FORGE_KINDS)[number];

export interface Issue {
  /** As a person types it, without `#`: `1234`, or `ENG-12` in Linear. */
  readonly id: string;
  readonly title: string;
  readonly body: string;
  readonly isOpen: boolean;
  readonly labels: readonly string[];
  /** A task in the ledger has none. */
  readonly url?: string;
  /** Only `view` gives them. */
  readonly comments?: readonly { readonly author: string; readonly body: string }[];
}

export interface Issues {
  /** Those that are open, the latest first, or only those that hold the words. */
  list(limit: number, words?: string): Promise<Issue[]>;
  /** Throws `no-issue` if there is none. */
  view(id: string): Promise<Issue>;
  comment(id: string, body: string): Promise<void>;
}

export interface PullRequest {
  readonly id: string;
  readonly url: string;
  readonly state: "open" | "merged" | "closed";
  /** The commit at its tip. */
  readonly head: string;
}

export interface PullRequests {
  /** If the branch already has one that is open, it gives that. */
  open(request: {
    readonly title: string;
    readonly body: string;
    readonly branch: string;
    readonly base: string;
  }): Promise<PullRequest>;
  view(id: string): Promise<PullRequest>;
  /** With a merge commit, and only if its tip is still `head`. It waits while the forge is still checking it. */
  merge(id: string, head: string): Promise<void>;
}

export interface Forge {
  readonly kind: ForgeKind;
  readonly issues: Issues;
  readonly pulls?: PullRequests;
}
