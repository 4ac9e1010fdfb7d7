// The methods of the app's engine that a hub serves: who may call each, and the shape of each argument.
// One that is not here cannot be called. `host` is for what touches the hub's own computer.

import { z } from "zod";
import { APIS, THINKING } from "../../worker/agent/models/providers.ts";
import { RIGHT_KINDS } from "../../worker/agent/policy/grants.ts";
import type { Role } from "../../worker/workspace/engine.ts";
import { bytes, count, credential, digest, id, mode, path, reason, text } from "./shapes.ts";

/** As a method's first argument, it also picks whose conversation is meant. */
export const RUN = z.string().regex(/^(r|channel-)[\w-]{1,64}$/);

const flag = z.boolean().optional();
const word = text(200);
const paths = z.array(path);
const content = z.string();
const price = z.number().nonnegative();
const size = z.strictObject({ columns: count.max(10_000), rows: count.max(10_000) });
const right = z.strictObject({ kind: z.enum(RIGHT_KINDS), name: path });
const parts = z.strictObject({ path, parts: z.array(word) });
const model = z.strictObject({
  model: word,
  baseUrl: path.optional(),
  api: z.enum(APIS).optional(),
  thinking: z.enum(THINKING).optional(),
  price: z
    .strictObject({ input: price, output: price, cacheRead: price.optional(), cacheWrite: price.optional() })
    .optional(),
  contextTokens: count.optional(),
});
const message = z.strictObject({
  id,
  text: text(1_000_000),
  attachments: z
    .array(z.strictObject({ name: path, bytes }))
    .max(20)
    .optional(),
});
const filter = z.strictObject({
  path: path.optional(),
  line: count.optional(),
  part: word.optional(),
  author: z.object({ kind: z.enum(["person", "agent", "outside"]), name: word }).optional(),
  run: id.optional(),
});
const approval = z.strictObject({
  digest: word.optional(),
  paths: z.array(path).optional(),
  hunks: z.strictObject({ path, indexes: z.array(count) }).optional(),
  parts: parts.optional(),
  overwrite: flag,
});
const importing = z.strictObject({
  folder: path,
  reason,
  unzips: flag,
  existing: z.enum(["replace", "keep"]).optional(),
});
const guestRequest = z.strictObject({
  method: word.optional(),
  path: text(65_536),
  headers: z.array(z.tuple([content, content])).optional(),
  body: bytes.optional(),
  timeoutMs: count.optional(),
});
const column = count.max(16_384);
const step = z.literal([-1, 0, 1]);
const sheet = z.strictObject({ path, version: word, sheet: count });
const cell = z.object({ row: z.int(), column: z.int() });
const areas = z.array(z.object({ top: count, left: count, bottom: count, right: count })).max(1000);
const rowFilter = z.strictObject({ column, text: content, excluded: z.array(content) });
const search = { text: content, matchesCase: flag, isWholeCell: flag };
const input = z.union([content, z.number(), z.boolean(), z.null()]);
const rows = z.array(z.array(input));
const op = (names: string, shape: z.ZodRawShape): z.ZodObject =>
  z.strictObject({ op: z.enum(names.split(" ")), ...shape });
export const sheetEdit = z.discriminatedUnion("op", [
  op("set", { cell: word, value: input }),
  op("set-rows", { cell: word, rows }),
  op("append", { sheet: word.optional(), rows }),
  op("clear insert delete trim delete-blank delete-duplicates", { range: word }),
  op("fill", { range: word, from: word.optional(), series: flag }),
  op("copy move", { range: word, to: word }),
  op("format", { range: word, style: z.record(word, input.optional()) }),
  op("width", { range: word, width: z.number() }),
  op("sort", { range: word, by: z.array(z.strictObject({ column: word, descending: flag })) }),
  op("replace", { range: word, with: content, ...search }),
  op("freeze", { sheet: word.optional(), rows: count, columns: count }),
  op("add-sheet", { name: word }),
  op("rename-sheet", { sheet: word, name: word }),
  op("delete-sheet", { sheet: word }),
]);
const shown = z.object({ line: count, author: content, body: content });
const comment = z.discriminatedUnion("op", [
  op("add", { block: z.object({ line: count, text: content }), body: content }),
  op("edit", { comment: shown, body: content }),
  op("delete", { comment: shown }),
]);
const settings = z
  .strictObject({
    models: z.record(word, model),
    defaultModel: word,
    mode,
    reasoning: z.enum(["folded", "open", "hidden"]),
    toolCards: z.enum(["changes", "folded", "open"]),
    mcpServers: z.record(word, z.looseObject({})),
    mirrors: z.partialRecord(z.enum(["apt", "pip", "npm"]), path.optional()),
    unwantedEnvironments: z.array(word),
  })
  .partial();

export const ENGINE_METHODS: Readonly<Record<string, readonly [needs: Role | "host", ...args: z.ZodType[]]>> = {
  "files.list": ["viewer", path],
  "files.open": ["viewer", path],
  "files.bytes": ["viewer", path],
  "files.trash": ["viewer"],
  "files.save": ["editor", path, content, content.optional(), reason],
  "files.create": ["editor", path, z.enum(["file", "folder"]), reason],
  "files.move": ["editor", path, path, reason],
  "files.remove": ["editor", path, reason],
  "files.restore": ["editor", path],

  "sheets.open": ["viewer", path, word.optional(), z.array(rowFilter).optional()],
  "sheets.cells": ["viewer", sheet, z.array(count).max(2000), column, column],
  "sheets.edge": ["viewer", sheet, cell, step, step],
  "sheets.totals": ["viewer", sheet, areas],
  "sheets.find": ["viewer", sheet, z.strictObject(search), cell, step],
  "sheets.choices": ["viewer", sheet, column],
  "sheets.fittedWidth": ["viewer", sheet, column],
  "sheets.copy": ["viewer", sheet, areas],
  "sheets.origin": ["viewer", path, word],
  "sheets.activity": ["viewer", path],
  "sheets.edit": ["editor", sheet, z.array(sheetEdit), reason],
  "sheets.type": ["editor", sheet, word, content, z.strictObject({ version: word, cell: word }), reason],
  "sheets.saveAs": ["editor", path, path, word, reason],
  "sheets.hold": ["editor", path, word],
  "sheets.release": ["editor", id],

  "documents.comment": ["editor", path, comment, reason],

  "git.status": ["host"],
  "git.diff": ["host", z.strictObject({ staged: flag, commit: path.optional(), paths: paths.optional() })],
  "git.log": ["host", count.min(1).max(100_000), path.optional()],
  "git.branches": ["host"],
  "git.init": ["host", path.optional()],
  "git.clone": ["host", path, z.strictObject({ branch: path.optional(), depth: count.min(1).optional() }).optional()],
  "git.stage": ["host", paths.optional()],
  "git.unstage": ["host", paths.optional()],
  "git.discard": ["host", paths],
  "git.commit": ["host", text(1_000_000), paths.optional()],
  "git.switch": ["host", path, flag],
  "git.deleteBranch": ["host", path],
  "git.merge": ["host", path],
  "git.take": ["host", z.enum(["ours", "theirs"]), paths],
  "git.abortMerge": ["host"],
  "git.setRemote": ["host", word, path.optional()],
  "git.setIdentity": ["host", z.strictObject({ name: word, email: word })],
  "git.fetch": ["host", word.optional()],
  "git.pull": ["host"],
  "git.push": ["host", word.optional()],
  "git.signIn": ["host", path, credential.optional()],

  "search.paths": ["viewer", path, count],
  "search.lines": ["viewer", z.strictObject({ text: path, matchesCase: flag, isPattern: flag })],

  "transfers.import": ["editor", z.array(z.strictObject({ path, bytes })), importing],
  "transfers.zip": ["viewer", path],

  "history.log": ["viewer", count.min(1).max(100_000), filter.optional()],
  "history.diff": ["viewer", id, path.optional()],
  "history.undo": ["editor", id],

  "review.list": ["viewer", id.optional()],
  "review.show": ["viewer", id, flag],
  "review.count": ["viewer"],
  "review.approve": ["editor", id, approval],
  "review.reject": ["editor", id, parts.optional()],

  "runs.list": ["viewer", path.optional()],
  "runs.working": ["viewer"],
  "runs.questions": ["viewer"],
  "runs.attachment": ["viewer", digest],
  "runs.policy": ["viewer", id.optional()],
  "runs.read": ["viewer", RUN],
  "runs.export": ["viewer", RUN],
  "runs.choices": ["viewer", RUN],
  "runs.choose": ["editor", RUN, z.strictObject({ model, mode })],
  "runs.send": ["editor", RUN, message.optional()],
  "runs.resend": ["editor", RUN, count, text(1_000_000).optional()],
  "runs.stop": ["editor", RUN],
  "runs.answer": ["editor", RUN, word, z.enum(["call", "conversation"]).optional()],
  "runs.rename": ["editor", RUN, reason],
  "runs.remove": ["editor", RUN],
  "runs.grant": ["editor", RUN, right],
  "runs.revoke": ["editor", RUN, right],
  "runs.trust": ["host", digest.optional()],

  "settings.read": ["viewer"],
  "settings.hasKey": ["viewer", model],
  "settings.change": ["host", settings],
  "settings.setKey": ["host", model, path],

  "terminals.open": ["host", word, size, reason.optional()],
  "terminals.type": ["host", word, content],
  "terminals.resize": ["host", word, size],
  "terminals.close": ["host", word.optional()],
  "terminals.servers": ["host"],
  "terminals.request": ["host", z.strictObject({ terminal: word, port: count }), guestRequest],

  "environments.list": ["host"],
  "environments.download": ["host", word],
  "environments.cancel": ["host", word],
  "environments.remove": ["host", word],
  "environments.keepNeeded": ["host"],

  "machine.verify": ["editor"],
  "machine.facts": ["host"],
  "machine.selfTest": ["host"],
  "machine.storage": ["host"],
  "machine.resetInstalled": ["host"],
  "machine.timeMirror": ["host", z.enum(["apt", "pip", "npm"]), path],
};
