// Gitea's issues and pull requests.

import { BothyError } from "../errors.ts";
import type { Forge, Issue, PullRequest } from "./forge.ts";

interface Item {
  readonly number: number;
  readonly title: string;
  readonly body: string;
  readonly state: "open" | "closed";
  readonly html_url: string;
  readonly labels: readonly { readonly name: string }[];
  readonly merged: boolean;
  readonly head: { readonly ref: string; readonly sha: string };
}

const issueOf = ({ number, title, body, state, labels, html_url: url }: Item): Issue => ({
  id: String(number),
  title,
  body,
  url,
  isOpen: state === "open",
  labels: labels.map(({ name }) => name),
});
const pullOf = ({ number, html_url: url, merged, state, head }: Item): PullRequest => ({
  id: String(number),
  url,
  state: merged ? "merged" : state,
  head: head.sha,
});

export function gitea(url: string, project: string, token: string): Forge {
  const call = async <T>(path: string, body?: object): Promise<T> => {
    const headers = { authorization: `token ${token}`, "content-type": "application/json" };
    const response = await fetch(`${url.replace(/\/$/, "")}/api/v1/repos/${project}/${path}`, {
      method: body ? "POST" : "GET",
      headers,
      body: JSON.stringify(body),
      redirect: "error",
    });
    const text = await response.text();
    if (!response.ok)
      throw new BothyError(
        response.status === 404 ? "no-issue" : "forge-failed",
        `Gitea answered ${response.status}: ${text.slice(0, 300)}`,
      );
    return text && JSON.parse(text);
  };
  return {
    kind: "gitea",
    issues: {
      list: async (limit, q = "") =>
        (await call<Item[]>(`issues?${new URLSearchParams({ type: "issues", q, limit: String(limit) })}`)).map(issueOf),
      view: async (id) => issueOf(await call(`issues/${encodeURIComponent(id)}`)),
      comment: (id, body) => call(`issues/${encodeURIComponent(id)}/comments`, { body }),
    },
    pulls: {
      open: async ({ branch, ...rest }) =>
        pullOf(
          (await call<Item[]>("pulls?state=open")).find(({ head }) => head.ref === branch) ??
            (await call("pulls", { ...rest, head: branch })),
        ),
      view: async (id) => pullOf(await call(`pulls/${id}`)),
      merge: (id, head) => call(`pulls/${id}/merge`, { Do: "merge", head_commit_id: head }),
    },
  };
}
