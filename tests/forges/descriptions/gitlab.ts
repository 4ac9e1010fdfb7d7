// GitLab publishes its description in no package, so the facts that concern Bothy were transcribed by a model.
//
// They are from doc/api/openapi/openapi_v3.yaml of gitlabhq/gitlabhq, at commit 00a1b7d7f3595e2eb668c11576e0c45630354aec.
// These are from that project's manual instead: notes (a translation of doc/api/notes.md), and the values of a merge
// request's `state` and `detailed_merge_status` (doc/api/merge_requests.md).
// An issue's fields were read from the schema of an epic's issue, which extends it.
// Parameters and fields that bear on nothing here are left out, so using one fails the test until it is added.

type Schema = Readonly<Record<string, unknown>>;
type Fields = Readonly<Record<string, Schema>>;

interface Operation {
  readonly query?: Fields;
  readonly body?: Schema;
  readonly answer: readonly [status: number, schema: Schema];
  readonly refusals: readonly number[];
}

const [string, integer, boolean] = ["string", "integer", "boolean"].map((type) => ({ type }));
const oneOf = (words: string): Schema => ({ type: "string", enum: words.split(/\s+/) });
const listOf = (items: Schema): Schema => ({ type: "array", items });
const object = (properties: Fields, required?: string[]): Schema => ({ type: "object", properties, required });

const PAGING = { page: integer, per_page: integer };
const SORT = oneOf("asc desc");
const ISSUABLE = { id: integer, iid: integer, title: string, description: string, web_url: string };

const ISSUE = object({ ...ISSUABLE, state: string, labels: listOf(string), confidential: boolean });
const NOTE = object({
  id: integer,
  body: string,
  author: object({ id: integer, username: string, name: string }),
  system: boolean,
  internal: boolean,
  confidential: boolean,
});
const MERGE_REQUEST = object({
  ...ISSUABLE,
  state: oneOf("opened closed merged locked"),
  sha: string,
  source_project_id: integer,
  target_project_id: integer,
  merge_error: string,
  detailed_merge_status: oneOf(`approvals_syncing checking ci_must_pass ci_still_running commits_status conflict
    discussions_not_resolved draft_status jira_association_missing mergeable merge_request_blocked merge_time
    need_rebase not_approved not_open preparing requested_changes security_policy_violations status_checks_must_pass
    unchecked locked_paths locked_lfs_files`),
});

const OPERATIONS: Readonly<Record<string, Operation>> = {
  "get /projects/{id}/issues": {
    query: {
      ...PAGING,
      state: oneOf("opened closed all"),
      order_by: oneOf(`created_at due_date label_priority milestone_due popularity priority relative_position title
        updated_at weight`),
      sort: SORT,
      search: string,
    },
    // The file has one issue here, though the operation is paged.
    answer: [200, listOf(ISSUE)],
    refusals: [400, 404],
  },
  "get /projects/{id}/issues/{issue_iid}": { answer: [200, ISSUE], refusals: [400, 404] },
  "get /projects/{id}/issues/{issue_iid}/notes": {
    query: { ...PAGING, sort: SORT, order_by: oneOf("created_at updated_at") },
    answer: [200, listOf(NOTE)],
    refusals: [],
  },
  "post /projects/{id}/issues/{issue_iid}/notes": {
    body: object({ body: string, internal: boolean }, ["body"]),
    answer: [201, NOTE],
    refusals: [],
  },
  "get /projects/{id}/merge_requests": {
    query: { ...PAGING, state: oneOf("opened closed locked merged all"), source_branch: string, target_branch: string },
    answer: [200, listOf(MERGE_REQUEST)],
    refusals: [400, 401, 404, 422],
  },
  "post /projects/{id}/merge_requests": {
    body: object(
      { title: string, description: string, source_branch: string, target_branch: string, squash: boolean },
      ["title", "source_branch", "target_branch"],
    ),
    answer: [201, MERGE_REQUEST],
    refusals: [400, 401, 404, 409, 422],
  },
  "get /projects/{id}/merge_requests/{merge_request_iid}": { answer: [200, MERGE_REQUEST], refusals: [400, 404] },
  "put /projects/{id}/merge_requests/{merge_request_iid}/merge": {
    body: object({ sha: string, squash: boolean, auto_merge: boolean, should_remove_source_branch: boolean }),
    answer: [200, MERGE_REQUEST],
    refusals: [400, 401, 404, 405, 409, 422],
  },
};

/** As OpenAPI. */
export function gitlabDescription() {
  const paths = {};
  for (const [line, { query = {}, body, answer, refusals }] of Object.entries(OPERATIONS)) {
    const [method, path] = line.split(" ");
    const [status, schema] = answer;
    paths[path] ??= {};
    paths[path][method] = {
      parameters: Object.entries(query).map(([name, each]) => ({ in: "query", name, schema: each })),
      requestBody: body && { schema: body },
      responses: { [status]: { schema }, ...Object.fromEntries(refusals.map((each) => [each, {}])) },
    };
  }
  return { paths };
}
