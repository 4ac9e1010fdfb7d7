// Gitea's issues and pull requests.

import type { Forge } from "./forge.ts";
import { issueOf, type ListedIssue, oneIssue, type Pull, pullOf } from "./github-like.ts";
import { type Access, Service } from "./service.ts";
import { fitted, mergeWhenReady, numberOf, segments } from "./steps.ts";

/** The most that a server gives by default. */
const PAGE = { limit: 50 };
/** It answers alike for a pull request that it is checking and one that has conflicts. */
const MAX_EARLY_ANSWERS = 10;

export function gitea(access: Access): Required<Forge> {
  const service = new Service("Gitea", `${access.url}/api/v1/`, access, { authorization: `token ${access.token}` });
  const repository = `repos/${segments(access.project)}`;
  const at = (id: string): string => `${repository}/pulls/${numberOf(service, id)}`;
  return {
    kind: "gitea",
    issues: {
      ...oneIssue(service, repository, {}),
      list: async (limit, words) => {
        const query = { state: "open", type: "issues", q: words?.trim() || undefined, ...PAGE };
        return (await service.list<ListedIssue>(`${repository}/issues`, query, limit)).map(issueOf);
      },
    },
    pulls: {
      open: async ({ title, body, branch, base }) => {
        // A fork may have a branch of the same name.
        const isOwn = (pull: Pull): boolean =>
          pull.head.ref === branch && pull.base.ref === base && pull.head.repo?.id === pull.base.repo?.id;
        const [found] = await service.list(`${repository}/pulls`, { state: "open", ...PAGE }, 1, isOwn);
        return pullOf(
          found ?? (await service.send("POST", `${repository}/pulls`, { ...fitted(title, body), head: branch, base })),
        );
      },
      view: async (id) => pullOf(await service.get(at(id))),
      merge: (id, head) => {
        let early = 0;
        return mergeWhenReady(service, head, {
          look: async () => {
            const pull = await service.get<Pull>(at(id));
            return { ...pullOf(pull), obstacle: pull.mergeable ? undefined : "not mergeable, as with conflicts" };
          },
          merge: () => service.send("POST", `${at(id)}/merge`, { Do: "merge", head_commit_id: head }),
          isEarly: ({ status, message }) =>
            status === 405 && /try again later/i.test(message) && ++early < MAX_EARLY_ANSWERS,
        });
      },
    },
  };
}
