// Linear's issues, through its GraphQL API.

import type { Forge, Issue } from "./forge.ts";
import { type Access, type Refusal, Service, wordsIn } from "./service.ts";
import { noIssue } from "./steps.ts";

/** A query's cost is the product of its page sizes, and has a limit. */
const PAGE_ITEMS = 50;
const MAX_PAGES = 200;
const ENDED = ["completed", "canceled", "duplicate"];

const FIELDS = "id identifier title description url state { type } labels(first: 25) { nodes { name } }";
const PAGE_INFO = "pageInfo { hasNextPage endCursor }";
const LIST = `query ($filter: IssueFilter, $after: String) {
  page: issues(filter: $filter, orderBy: createdAt, first: ${PAGE_ITEMS}, after: $after) { nodes { ${FIELDS} } ${PAGE_INFO} }
}`;
const VIEW = `query ($id: String!) { issue(id: $id) { ${FIELDS} } }`;
const COMMENTS = `query ($id: ID!, $after: String) {
  page: comments(filter: { issue: { id: { eq: $id } } }, first: ${PAGE_ITEMS}, after: $after) {
    nodes { body createdAt user { displayName } externalUser { displayName } botActor { name } }
    ${PAGE_INFO}
  }
}`;
const COMMENT = "mutation ($input: CommentCreateInput!) { commentCreate(input: $input) { success } }";

interface Found {
  readonly id: string;
  readonly identifier: string;
  readonly title: string;
  readonly description: string | null;
  readonly url: string;
  readonly state: { readonly type: string };
  readonly labels: { readonly nodes: readonly { readonly name: string }[] };
}

interface Comment {
  readonly body: string;
  readonly createdAt: string;
  readonly user: { readonly displayName: string } | null;
  /** Someone who wrote in a thread that is synced from elsewhere. */
  readonly externalUser: { readonly displayName: string } | null;
  readonly botActor: { readonly name: string | null } | null;
}

interface Page<T> {
  readonly nodes: readonly T[];
  readonly pageInfo: { readonly hasNextPage: boolean; readonly endCursor: string | null };
}

const issueOf = ({ identifier, title, description, url, state, labels }: Found): Issue => ({
  id: identifier,
  title,
  body: description ?? "",
  url,
  isOpen: !ENDED.includes(state.type),
  labels: labels.nodes.map(({ name }) => name),
});

const authorOf = ({ user, externalUser, botActor }: Comment): string =>
  user?.displayName ?? externalUser?.displayName ?? botActor?.name ?? "Linear";

export function linear(access: Access): Forge {
  const { url, project: team, token } = access;
  // A personal key is sent bare, and only an OAuth token as a bearer's.
  const authorization = token.startsWith("lin_oauth_") ? `Bearer ${token}` : token;
  const service = new Service("Linear", `${url}/`, access, { authorization });
  const ask = async <T>(query: string, variables: object): Promise<T> => {
    const isRead = query.startsWith("query");
    const answer = await service.send<{ data: T; errors?: unknown[] }>("POST", "graphql", { query, variables }, isRead);
    if (answer.errors?.length) throw service.failure(`answered: ${wordsIn(answer)}`);
    return answer.data;
  };
  const all = async <T>(query: string, variables: object, limit = Infinity): Promise<T[]> => {
    const found: T[] = [];
    for (let pages = 0, after: string | null = null; pages < MAX_PAGES; pages++) {
      const { page }: { page: Page<T> } = await ask(query, { ...variables, after });
      found.push(...page.nodes);
      if (!page.pageInfo.hasNextPage || found.length >= limit) return found.slice(0, limit);
      after = page.pageInfo.endCursor;
    }
    throw service.failure(`has over ${MAX_PAGES} pages of that`);
  };
  /** A bare number is one of the team's. */
  const find = async (typed: string): Promise<Found> => {
    const [, key = team, number] = /^#?(?:(\w+)-)?(\d+)$/.exec(typed.trim()) ?? [];
    if (!key || !number) throw noIssue(service, typed);
    const { issue } = await ask<{ issue: Found }>(VIEW, { id: `${key.toUpperCase()}-${number}` }).catch(
      (error: Refusal) => {
        throw /entity not found/i.test(error.message) ? noIssue(service, typed) : error;
      },
    );
    return issue;
  };
  return {
    kind: "linear",
    issues: {
      list: async (limit, words = "") => {
        const holding = (word: string): object => ({
          or: ["title", "description"].map((field) => ({ [field]: { containsIgnoreCase: word } })),
        });
        const filter = {
          and: [
            { state: { type: { nin: ENDED } } },
            ...(team ? [{ team: { key: { eqIgnoreCase: team } } }] : []),
            ...(words.match(/\S+/g) ?? []).map(holding),
          ],
        };
        return (await all<Found>(LIST, { filter }, limit)).map(issueOf);
      },
      view: async (id) => {
        const issue = await find(id);
        const comments = (await all<Comment>(COMMENTS, { id: issue.id }))
          .sort((a, b) => a.createdAt.localeCompare(b.createdAt))
          .map((comment) => ({ author: authorOf(comment), body: comment.body }));
        return { ...issueOf(issue), comments };
      },
      comment: async (id, body) => {
        const input = { issueId: (await find(id)).id, body };
        const { commentCreate } = await ask<{ commentCreate: { success: boolean } }>(COMMENT, { input });
        if (!commentCreate.success) throw service.failure("did not take the comment");
      },
    },
  };
}
