import { json } from "node:stream/consumers";
import { buildSchema, graphql } from "graphql";
import { describe, expect, test } from "vitest";
import { github } from "../../worker/forges/github.ts";
import { gitlab } from "../../worker/forges/gitlab.ts";
import { linear } from "../../worker/forges/linear.ts";
import { listen } from "../support/listen.ts";
import { describedServer, description, lacksDescriptions } from "./described.ts";
import { gitlabDescription } from "./descriptions/gitlab.ts";

const [HEAD, LATER] = ["a".repeat(40), "b".repeat(40)];
const WORDS = 'tax & "repo:x/y"';

const GITHUB = {
  open: github,
  root: "/api/v3",
  authorization: "Bearer dummy",
  issue: (number: number) => ({
    number,
    title: "T",
    body: "B",
    state: "open",
    html_url: "u",
    labels: [{ name: "bug" }],
  }),
  comments: [{ user: { login: "ann" }, body: "Why?" }],
  found: (items: object[]) => ({ items }),
  search: { q: 'repo:ann/project is:issue is:open "tax" "&" "repo:x/y"' },
  pull: (sha = HEAD) => ({ number: 7, state: "open", html_url: "p", head: { ref: "fix", sha }, base: { ref: "main" } }),
  merged: { state: "closed", merged_at: "2026-01-01T00:00:00Z" },
  checking: (pull: object) => [{ body: { ...pull, mergeable: null } }],
  proposal: { title: "T", body: "B", head: "fix", base: "main" },
  merging: { merge_method: "merge", sha: HEAD },
  mergeAnswer: { merged: true },
};
const isLacking = lacksDescriptions();
const fetched = (name: string) => ({ name, api: isLacking ? undefined : JSON.parse(description(`${name}.json`)) });
const FORGES = [
  { ...GITHUB, ...fetched("github") },
  { ...GITHUB, ...fetched("github-enterprise") },
  {
    name: "gitlab",
    api: gitlabDescription(),
    open: gitlab,
    root: "/api/v4",
    authorization: "Bearer dummy",
    issue: (iid: number) => ({ iid, title: "T", description: "B", state: "opened", web_url: "u", labels: ["bug"] }),
    comments: [
      { author: { username: "ann" }, body: "Why?", system: false },
      { author: { username: "ann" }, body: "changed the title", system: true },
      { author: { username: "ann" }, body: "For staff only", system: false, internal: true },
    ],
    found: (items: object[]) => items,
    search: { search: WORDS },
    pull: (sha = HEAD) => ({ iid: 7, state: "opened", web_url: "p", sha, source_project_id: 1, target_project_id: 1 }),
    merged: { state: "merged" },
    checking: (pull: object) => [{ body: { ...pull, detailed_merge_status: "checking" } }],
    proposal: { title: "T", description: "B", source_branch: "fix", target_branch: "main" },
    merging: { sha: HEAD, squash: false },
    mergeAnswer: { state: "merged" },
  },
];

async function serve(wire: (typeof FORGES)[number]) {
  const server = await describedServer(wire.api, wire.root);
  return {
    ...server,
    ...wire.open({ url: server.url, project: "ann/project", token: "dummy", sleep: async () => {} }),
  };
}

describe("against its API description", () => {
  describe.each(FORGES.filter(({ api }) => api))("$name", (wire) => {
    const served = () => serve(wire);

    test("a title and a body that are longer than a forge takes are cut, and the body keeps its end", async () => {
      const { pulls, will, requests } = await served();
      will({ body: [] }, { body: wire.pull() });
      await pulls.open({
        title: "😀".repeat(200),
        body: `${"x".repeat(70_000)}Closes #3`,
        branch: "fix",
        base: "main",
      });
      const { title, body, description = body } = requests[1].body;
      expect([title.length <= 255, title.isWellFormed(), description.length <= 65_536]).toEqual([true, true, true]);
      expect(description).toMatch(/Closes #3$/);
    });

    test("issues are listed across pages, searched, viewed and commented on", async () => {
      const { issues, will, requests } = await served();
      const pulled = wire.open === github ? [{ ...wire.issue(4), pull_request: { url: "x" } }] : [];
      will({ body: [wire.issue(5), ...pulled], next: "2" }, { body: [3, 2, 1].map(wire.issue), next: "3" });
      expect((await issues.list(3)).map(({ id }) => id)).toEqual(["5", "3", "2"]);
      expect(requests[1]).toMatchObject({ query: { page: "2" }, authorization: wire.authorization });
      will({ body: wire.found([wire.issue(3)]) });
      expect(await issues.list(5, WORDS)).toHaveLength(1);
      expect(requests.at(-1).query).toMatchObject(wire.search);
      will({ body: wire.issue(3) }, { body: wire.comments }, {}, { status: 404 });
      const comments = [{ author: "ann", body: "Why?" }];
      expect(await issues.view("#3")).toEqual({
        id: "3",
        title: "T",
        body: "B",
        url: "u",
        isOpen: true,
        labels: ["bug"],
        comments,
      });
      await issues.comment("3", "Done\n/close");
      expect(requests.at(-1).body).toEqual({ body: wire.open === gitlab ? "Done\n /close" : "Done\n/close" });
      for (const id of ["9", "../../user"]) await expect(issues.view(id)).rejects.toMatchObject({ code: "no-issue" });
    });

    test("a pull request is opened once, and merged when the forge has checked it, at the approved commit only", async () => {
      const { pulls, will, requests } = await served();
      const request = { title: "T", body: "B", branch: "fix", base: "main" };
      will({ body: [] }, { body: wire.pull() }, { body: [wire.pull()] });
      for (const _ of [1, 2])
        expect(await pulls.open(request)).toEqual({ id: "7", url: "p", state: "open", head: HEAD });
      expect(requests[1].body).toEqual(wire.proposal);
      will(
        { body: wire.pull(LATER) },
        ...wire.checking(wire.pull()),
        { body: wire.pull() },
        { body: wire.mergeAnswer },
      );
      await pulls.merge("7", HEAD);
      expect(requests.at(-1)).toMatchObject({ line: expect.stringMatching(/\/7\/merge$/), body: wire.merging });
      will(...Array(5).fill({ body: wire.pull(LATER) }));
      await expect(pulls.merge("7", HEAD)).rejects.toThrow(/at bbbbbbb, and not at aaaaaaa/);
      will({ body: wire.pull() }, { status: 405, body: { message: "Needs a review" } });
      await expect(pulls.merge("7", HEAD)).rejects.toThrow(/Needs a review/);
      const merged = { body: { ...wire.pull(), ...wire.merged } };
      will({ body: wire.pull() }, { status: 502 }, merged, merged);
      await pulls.merge("7", HEAD);
      expect((await pulls.view("7")).state).toBe("merged");
    });
  });

  test("GitLab: a merge counts only if its answer says so, and is tried again if GitLab went back to checking", async () => {
    const wire = FORGES[2];
    const { pulls, issues, will, requests } = await serve(wire);
    const ready = { body: { ...wire.pull(), detailed_merge_status: "mergeable" } };
    will(ready, { body: { ...wire.pull(), merge_error: "A hook declined" } }, ready);
    await expect(pulls.merge("7", HEAD)).rejects.toThrow(/A hook declined/);
    will(ready, { status: 405 }, ready, { body: wire.mergeAnswer });
    await pulls.merge("7", HEAD);
    will(ready, { status: 401 });
    await expect(pulls.merge("7", HEAD)).rejects.toThrow(/may not merge/);
    // GitLab drops carriage returns before it looks for quick actions.
    will({});
    await issues.comment("3", "/\rclose");
    expect(requests.at(-1).body).toEqual({ body: " /close" });
  });

  test.skipIf(isLacking)("Linear's queries run on its schema", async () => {
    const schema = buildSchema(description("linear.graphql"));
    const issue = (number: number) => ({
      ...{ id: `uuid-${number}`, identifier: `ENG-${number}`, title: "T", url: "u" },
      ...{ state: { type: "started" }, labels: { nodes: [{ name: "bug" }] } },
    });
    const paged = (nodes: object[], after?: string) => ({
      nodes: [nodes[after ? 1 : 0]],
      pageInfo: { hasNextPage: !after, endCursor: "c" },
    });
    const given = [];
    const comments = [
      { body: "From a chat", createdAt: "2026-02-01", externalUser: { displayName: "bob" } },
      { body: "First", createdAt: "2026-01-01", user: { displayName: "ann" } },
    ];
    const rootValue = {
      issues: ({ filter, after }) => given.push(filter) && paged([issue(2), issue(1)], after),
      issue: ({ id }) => (id === "ENG-2" ? issue(2) : new Error("Entity not found: Issue")),
      comments: ({ filter, after }) => filter.issue.id.eq === "uuid-2" && paged(comments, after),
      commentCreate: ({ input }) => ({ success: given.push(input) > 0 }),
    };
    const { url } = await listen(async (request, response) => {
      const { query: source, variables: variableValues } = (await json(request)) as never;
      response.statusCode = request.headers.authorization === "lin_api_dummy" && request.url === "/graphql" ? 200 : 401;
      response.end(JSON.stringify(await graphql({ schema, source, variableValues, rootValue })));
    });
    const { issues } = linear({ url, project: "eng", token: "lin_api_dummy" });
    expect((await issues.list(5, "tax")).map(({ id }) => id)).toEqual(["ENG-2", "ENG-1"]);
    expect(JSON.stringify(given[0])).toMatch(/completed.*"eng".*"tax"/);
    expect(await issues.view("#2")).toMatchObject({
      id: "ENG-2",
      body: "",
      isOpen: true,
      labels: ["bug"],
      comments: [{ author: "ann", body: "First" }, { author: "bob" }],
    });
    await issues.comment("eng-2", "Done");
    expect(given.at(-1)).toEqual({ issueId: "uuid-2", body: "Done" });
    await expect(issues.view("ENG-9")).rejects.toMatchObject({ code: "no-issue" });
  });
});
