// GitHub and GitHub Enterprise, through the REST API.

import type { Forge } from "./forge.ts";
import { isIssue, issueOf, type ListedIssue, oneIssue, type Pull, pullOf } from "./github-like.ts";
import { type Access, Service } from "./service.ts";
import { fitted, mergeWhenReady, numberOf, segments } from "./steps.ts";

const PAGE = { per_page: 100 };

/** An Enterprise Server has it below its site. The hosted ones have it on a host of its own. */
function githubApi(url: string): string {
  const { hostname } = new URL(url);
  return hostname === "github.com" || hostname.endsWith(".ghe.com") ? `https://api.${hostname}/` : `${url}/api/v3/`;
}

export function github(access: Access): Required<Forge> {
  const { url, project, token } = access;
  const service = new Service("GitHub", githubApi(url), access, {
    authorization: `Bearer ${token}`,
    accept: "application/vnd.github+json",
    "x-github-api-version": "2022-11-28",
  });
  const repository = `repos/${segments(project)}`;
  const at = (id: string): string => `${repository}/pulls/${numberOf(service, id)}`;
  return {
    kind: "github",
    issues: {
      ...oneIssue(service, repository, PAGE),
      list: async (limit, words = "") => {
        // In quotes, a word cannot be a qualifier such as `repo:`.
        const terms = (words.match(/[^\s"\\]+/g) ?? []).map((word) => `"${word}"`);
        const [path, query] =
          terms.length > 0
            ? ["search/issues", { q: `repo:${project} is:issue is:open ${terms.join(" ")}`, order: "desc" }]
            : [`${repository}/issues`, { state: "open", direction: "desc" }];
        return (await service.list<ListedIssue>(path, { ...query, sort: "created", ...PAGE }, limit, isIssue)).map(
          issueOf,
        );
      },
    },
    pulls: {
      open: async ({ title, body, branch, base }) => {
        const head = `${project.split("/")[0]}:${branch}`;
        const isOwn = (pull: Pull): boolean => pull.head.ref === branch;
        const [found] = await service.list(`${repository}/pulls`, { state: "open", head, base }, 1, isOwn);
        return pullOf(
          found ?? (await service.send("POST", `${repository}/pulls`, { ...fitted(title, body), head: branch, base })),
        );
      },
      view: async (id) => pullOf(await service.get(at(id))),
      merge: (id, head) =>
        mergeWhenReady(service, head, {
          look: async () => {
            const pull = await service.get<Pull>(at(id));
            const obstacle = pull.mergeable_state === "clean" ? undefined : pull.mergeable_state;
            return { ...pullOf(pull), isChecking: pull.mergeable === null, obstacle };
          },
          merge: () => service.send("PUT", `${at(id)}/merge`, { merge_method: "merge", sha: head }),
          isEarly: ({ status, message }) => status === 405 && /Base branch was modified/i.test(message),
        }),
    },
  };
}
