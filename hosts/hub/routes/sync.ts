// What a replica asks of its hub.

import { z } from "zod";
import { detectEnvironments } from "../../../worker/agent/project.ts";
import type { Json } from "../../../worker/core/json.ts";
import { MAX_PUSHED_CHANGES, MAX_SYNCED_BYTES, type Upstream } from "../../../worker/sync/protocol.ts";
import type { RelayFacts } from "../../../worker/sync/relay.ts";
import { sourceFor } from "../../../worker/sync/source.ts";
import { linkState, MODE_BITS } from "../../../worker/workspace/file-state.ts";
import { Workspace } from "../../../worker/workspace/workspace.ts";
import { nodeNetwork } from "../../node/network.ts";
import { sheetEdit } from "../engine-methods.ts";
import { type InWorkspace, type Module, route } from "../route.ts";
import * as shape from "../shapes.ts";

const sizeBytes = shape.count.max(MAX_SYNCED_BYTES);
const attributes = { mode: shape.count.max(MODE_BITS), mtimeMs: z.number().min(-8e15).max(8e15) };
const state = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("file"), ...attributes, sizeBytes, digest: shape.digest }),
  z.object({ kind: z.literal("folder"), ...attributes, sizeBytes: z.literal(0) }),
  z
    .object({ kind: z.literal("link"), ...attributes, target: shape.text(4096).regex(/^[^\0]+$/) })
    .transform(({ target, mtimeMs }) => linkState(target, mtimeMs)),
]);
const edit = z.strictObject({
  path: shape.path,
  before: state.optional(),
  after: state.optional(),
  from: shape.path.optional(),
  asOf: shape.count.optional(),
  evidence: z.record(shape.text(200), shape.reason).optional(),
  follows: shape.id.optional(),
  hasBase: z.boolean().optional(),
  /** They are only a short cut, so steps that this hub does not know are passed over. */
  steps: z
    .array(sheetEdit)
    .transform((steps) => steps as Json | undefined)
    .catch(undefined)
    .optional(),
});
const change = z.strictObject({ id: shape.id, reason: shape.reason, edits: z.array(edit).max(200_000) });
const range = { digest: shape.digest, sizeBytes, offsetBytes: sizeBytes };

const sourceOf = ({ served, author }: InWorkspace): Upstream =>
  sourceFor(Workspace.engineOf(served.workspace), served.feed, author);

/** A member must not learn a mirror's password. */
const withoutPassword = (address: string): string =>
  Object.assign(new URL(address), { username: "", password: "" }).href;

export const syncRoutes: Module = (hub) => [
  route(
    "POST /api/workspaces/:workspace/pull",
    {
      about: "Give what has changed since a cursor, or else a snapshot",
      needs: "viewer",
      input: { cursor: z.strictObject({ generation: shape.text(100), head: shape.count }).optional() },
    },
    ({ cursor }, context) => sourceOf(context).pull(cursor),
  ),

  route(
    "POST /api/workspaces/:workspace/push",
    {
      about: "Land change sets, each exactly once",
      needs: "editor",
      input: { changes: z.array(change).max(MAX_PUSHED_CHANGES), contents: z.record(shape.digest, shape.bytes) },
    },
    (push, context) => sourceOf(context).push(push),
  ),

  route(
    "POST /api/workspaces/:workspace/download",
    { about: "Give parts of contents", needs: "viewer", input: { ranges: z.array(z.strictObject(range)).max(1024) } },
    ({ ranges }, context) => sourceOf(context).download(ranges),
  ),

  route(
    "POST /api/workspaces/:workspace/upload",
    { about: "Take a part of a content", needs: "editor", input: { ...range, bytes: shape.bytes } },
    ({ bytes, ...part }, context) => sourceOf(context).upload(part, bytes),
  ),

  route(
    "POST /api/workspaces/:workspace/environments",
    { about: "Build the environments that the files call for", needs: "editor" },
    async (_, { served }) => hub.environments.keep(await detectEnvironments((await served.workspace.view()).peek)),
  ),

  route("GET /api/workspaces/:workspace/network", { about: "Say what the relay allows", needs: "editor" }, async () => {
    const { hosts, local } = hub.options.network ?? {};
    const mirror = await nodeNetwork.debianMirror();
    return {
      network: hub.options.network && { hosts, local },
      authorities: hub.options.network ? await nodeNetwork.authorities() : { common: [], extra: [] },
      debianMirror: mirror && withoutPassword(mirror),
    } satisfies RelayFacts;
  }),
];
