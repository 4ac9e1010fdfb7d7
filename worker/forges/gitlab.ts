// GitLab's issues and merge requests, through version 4 of its API.

import type { Forge, Issue, PullRequest } from "./forge.ts";
import { type Access, Service } from "./service.ts";
import { mergeWhenReady, numberOf, onIssue } from "./steps.ts";

const PAGE = { per_page: 100 };
const CHECKING = ["unchecked", "checking", "preparing", "approvals_syncing"];

interface Item {
  readonly iid: number;
  /** A merge request is locked while it is being merged. */
  readonly state: "opened" | "closed" | "locked" | "merged";
  readonly web_url: string;
}

interface ListedIssue extends Item {
  readonly title: string;
  readonly description: string | null;
  readonly labels: readonly string[];
}

interface Note {
  readonly author: { readonly username: string };
  readonly body: string;
  /** GitLab's own record of an event. */
  readonly system: boolean;
}

interface MergeRequest extends Item {
  readonly sha: string | null;
  readonly source_project_id: number;
  readonly target_project_id: number;
  readonly detailed_merge_status: string;
}

const issueOf = ({ iid, title, description, state, labels, web_url: url }: ListedIssue): Issue => ({
  id: String(iid),
  title,
  body: description ?? "",
  url,
  isOpen: state === "opened",
  labels,
});

const pullOf = ({ iid, web_url: url, state, sha }: MergeRequest): PullRequest => ({
  id: String(iid),
  url,
  state: state === "opened" || state === "locked" ? "open" : state,
  head: sha ?? "",
});

/** A line that starts with a slash would be a quick action, such as /merge, which an agent's words must never be. */
const inert = (text: string): string => text.replace(/^(?=\r*\/[a-z])/gim, " ");

export function gitlab(access: Access): Required<Forge> {
  const service = new Service("GitLab", `${access.url}/api/v4/`, access, { authorization: `Bearer ${access.token}` });
  const project = `projects/${encodeURIComponent(access.project)}`;
  const at = (id: string): string => `${project}/merge_requests/${numberOf(service, id)}`;
  return {
    kind: "gitlab",
    issues: {
      list: async (limit, words) => {
        const query = {
          state: "opened",
          order_by: "created_at",
          sort: "desc",
          search: words?.trim() || undefined,
          ...PAGE,
        };
        return (await service.list<ListedIssue>(`${project}/issues`, query, limit)).map(issueOf);
      },
      view: (id) =>
        onIssue(service, id, async (number) => {
          const issue = await service.get<ListedIssue>(`${project}/issues/${number}`);
          const notes = await service.list<Note>(`${project}/issues/${number}/notes`, { sort: "asc", ...PAGE });
          const comments = notes
            .filter(({ system }) => !system)
            .map(({ author, body }) => ({ author: author.username, body }));
          return { ...issueOf(issue), comments };
        }),
      comment: (id, body) =>
        onIssue(
          service,
          id,
          async (number) =>
            void (await service.send("POST", `${project}/issues/${number}/notes`, { body: inert(body) })),
        ),
    },
    pulls: {
      open: async ({ title, body, branch, base }) => {
        const branches = { source_branch: branch, target_branch: base };
        const isOwn = (request: MergeRequest): boolean => request.source_project_id === request.target_project_id;
        const [found] = await service.list(`${project}/merge_requests`, { state: "opened", ...branches }, 1, isOwn);
        return pullOf(
          found ??
            (await service.send("POST", `${project}/merge_requests`, { title, description: inert(body), ...branches })),
        );
      },
      view: async (id) => pullOf(await service.get(at(id))),
      merge: (id, head) =>
        mergeWhenReady(service, head, {
          look: async () => {
            const request = await service.get<MergeRequest>(at(id));
            const status = request.detailed_merge_status;
            const isChecking = request.state === "locked" || CHECKING.includes(status);
            return { ...pullOf(request), isChecking, obstacle: status === "mergeable" ? undefined : status };
          },
          merge: () => service.send("PUT", `${at(id)}/merge`, { sha: head, squash: false }),
          isEarly: () => false,
        }),
    },
  };
}
