// GitLab's issues and merge requests, through version 4 of its API.

import type { Forge, Issue, PullRequest } from "./forge.ts";
import { type Access, type Refusal, Service } from "./service.ts";
import { fitted, mergeWhenReady, numberOf, onIssue } from "./steps.ts";

const PAGE = { per_page: 100 };
const CHECKING = ["unchecked", "checking", "preparing", "approvals_syncing"];
/** What it answers when it has gone back to checking, as it does when the target branch moves. */
const NOT_NOW = [405, 422];
const MAX_EARLY_ANSWERS = 3;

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
  /** For the project's members only. An agent that read it might repeat it in a merge request. */
  readonly internal?: boolean;
}

interface MergeRequest extends Item {
  readonly sha: string | null;
  readonly source_project_id: number;
  readonly target_project_id: number;
  /** From GitLab 15.6. */
  readonly detailed_merge_status?: string;
  readonly merge_error?: string | null;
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
const inert = (text: string): string => text.replaceAll("\r", "").replace(/^(?=\/[a-z])/gim, " ");

export function gitlab(access: Access): Required<Forge> {
  const service = new Service("GitLab", `${access.url}/api/v4/`, access, { authorization: `Bearer ${access.token}` });
  const project = `projects/${encodeURIComponent(access.project)}`;
  const at = (id: string): string => `${project}/merge_requests/${numberOf(service, id)}`;
  const accept = async (id: string, sha: string): Promise<void> => {
    const { state, merge_error: error } = await service
      .send<MergeRequest>("PUT", `${at(id)}/merge`, { sha, squash: false })
      .catch((refusal: Refusal) => {
        throw refusal.status === 401 ? service.failure("says that this token may not merge it", 401) : refusal;
      });
    if (state !== "merged") throw service.failure(`did not merge it${error ? `: ${error}` : ""}`);
  };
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
            .filter(({ system, internal }) => !system && !internal)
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
        if (found) return pullOf(found);
        const words = fitted(title, inert(body));
        const request = { title: words.title, description: inert(words.body), ...branches };
        return pullOf(await service.send("POST", `${project}/merge_requests`, request));
      },
      view: async (id) => pullOf(await service.get(at(id))),
      merge: (id, head) => {
        let status = "";
        let early = 0;
        return mergeWhenReady(service, head, {
          look: async () => {
            const request = await service.get<MergeRequest>(at(id));
            status = request.detailed_merge_status ?? "";
            const isChecking = request.state === "locked" || CHECKING.includes(status);
            return { ...pullOf(request), isChecking, obstacle: status === "mergeable" ? undefined : status };
          },
          merge: () => accept(id, head),
          isEarly: (refusal) =>
            status === "mergeable" && NOT_NOW.includes(refusal.status) && ++early < MAX_EARLY_ANSWERS,
        });
      },
    },
  };
}
