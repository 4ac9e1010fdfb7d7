// The issues and pull requests of GitHub, whose shapes Gitea shares.

import type { Issue, Issues, PullRequest } from "./forge.ts";
import type { Service } from "./service.ts";
import { noIssue, onIssue } from "./steps.ts";

interface Item {
  readonly number: number;
  readonly state: "open" | "closed";
  readonly html_url: string;
}

export interface ListedIssue extends Item {
  readonly title: string;
  readonly body?: string | null;
  readonly labels: readonly (string | { readonly name: string })[] | null;
  /** A pull request is listed as an issue too. */
  readonly pull_request?: object | null;
}

export interface Pull extends Item {
  readonly merged_at: string | null;
  readonly head: { readonly ref: string; readonly sha: string; readonly repo?: { readonly id: number } | null };
  readonly base: { readonly ref: string; readonly repo?: { readonly id: number } };
  readonly mergeable?: boolean | null;
  readonly mergeable_state?: string;
}

interface Comment {
  readonly user: { readonly login: string } | null;
  readonly body?: string;
}

export const isIssue = ({ pull_request }: ListedIssue): boolean => !pull_request;

export const issueOf = ({ number, title, body, state, labels, html_url: url }: ListedIssue): Issue => ({
  id: String(number),
  title,
  body: body ?? "",
  url,
  isOpen: state === "open",
  labels: (labels ?? []).map((label) => (typeof label === "string" ? label : label.name)),
});

export const pullOf = ({ number, html_url: url, merged_at, state, head }: Pull): PullRequest => ({
  id: String(number),
  url,
  state: merged_at ? "merged" : state,
  head: head.sha,
});

/** `paging` is the query for a page of comments. */
export function oneIssue(service: Service, repository: string, paging: Record<string, number>): Omit<Issues, "list"> {
  return {
    view: (id) =>
      onIssue(service, id, async (number) => {
        const issue = await service.get<ListedIssue>(`${repository}/issues/${number}`);
        if (!isIssue(issue)) throw noIssue(service, id);
        const comments = await service.list<Comment>(`${repository}/issues/${number}/comments`, paging);
        return {
          ...issueOf(issue),
          comments: comments.map(({ user, body = "" }) => ({ author: user?.login ?? "ghost", body })),
        };
      }),
    comment: (id, body) =>
      onIssue(
        service,
        id,
        async (number) => void (await service.send("POST", `${repository}/issues/${number}/comments`, { body })),
      ),
  };
}
