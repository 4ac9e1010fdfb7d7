// Presence, focus, and the commands with which a script drives the caller's own window.

import { z } from "zod";
import { BothyError } from "../../../worker/errors.ts";
import { OPERATOR } from "../accounts.ts";
import { ACTIVITIES } from "../hooks.ts";
import { admit, type Module, route } from "../route.ts";
import * as shape from "../shapes.ts";

const none = z.strictObject({});
const REMEMBERED_MS = 10 * 60_000;

/** Each only changes what a window shows. None approves, sends or runs anything. */
const VERBS: Readonly<Record<string, z.ZodObject>> = {
  "open-file": z.strictObject({
    path: shape.path,
    line: z.int().positive().optional(),
    cell: shape.text(200).optional(),
  }),
  "open-page": z.strictObject({ page: shape.id }),
  "open-conversation": z.strictObject({ run: shape.id }),
  "show-pane": z.strictObject({ pane: z.enum(["files", "editor", "chat", "terminal"]) }),
  "toggle-pane": z.strictObject({ pane: z.enum(["files", "chat", "terminal"]) }),
  "next-tab": none,
  "previous-tab": none,
  "close-tab": none,
  "open-palette": none,
  // These are the editor's.
  "open-terminal": z.strictObject({ name: shape.text(200) }),
  "open-changes": z.strictObject({ name: shape.text(200) }),
  "open-issue": z.strictObject({ id: shape.text(200) }),
  ...Object.fromEntries(
    ["cycle-grouping", "first-file", "next-file", "first-hunk", "next-hunk"].map((verb) => [verb, none]),
  ),
};

const whereabouts = z.strictObject({
  path: shape.path.optional(),
  cursor: z.strictObject({ anchor: shape.count, head: shape.count }).optional(),
  cell: z.strictObject({ sheet: shape.text(200), row: shape.count, column: shape.count }).optional(),
  isEditing: z.boolean().optional(),
});

const noWindow = (): BothyError => new BothyError("no-window", "You have no such window open.");

export const windowRoutes: Module = (hub) => {
  const { windows, table } = hub;
  hub.every(REMEMBERED_MS, async () => {
    const old = (await table.list<number>("command/")).filter(([, timeMs]) => Date.now() - timeMs > REMEMBERED_MS);
    if (old.length > 0) await table.put(Object.fromEntries(old.map(([name]) => [`command/${name}`, undefined])));
  });
  const isFirst = async (key: string): Promise<boolean> => {
    let isNew = false;
    await table.update<[number]>([key], (timeMs) => {
      isNew = timeMs === undefined;
      return isNew ? { [key]: Date.now() } : {};
    });
    return isNew;
  };

  return [
    route(
      "GET /api/workspaces/:workspace/presence",
      { about: "Say where each open window is", needs: "viewer" },
      (_, { served }) => windows.presentIn(served.id),
    ),

    route(
      "POST /api/workspaces/:workspace/presence",
      { about: "Say where the caller's window is", needs: "viewer", input: { window: shape.id, whereabouts } },
      (input, { served, caller, author, role }) => {
        const shown = {
          ...input.whereabouts,
          isEditing: (input.whereabouts.isEditing && role !== "viewer") || undefined,
        };
        const meant = { person: caller.person, window: input.window, workspace: served.id };
        if (!windows.update(meant, { name: author.name, whereabouts: shown })) throw noWindow();
      },
    ),

    route(
      "POST /api/workspaces/:workspace/activity",
      {
        about: "Say that a window has the focus, or shows a builder",
        needs: "viewer",
        input: {
          activity: z.enum(ACTIVITIES),
          window: shape.id.optional(),
          builder: shape.text(200).optional(),
          opensLinks: z.boolean().optional(),
        },
      },
      async ({ activity, window = "", builder, opensLinks }, { served, caller: { person } }) => {
        windows.update({ person, window, workspace: served.id }, { focusedMs: Date.now() });
        const links: string[] = [];
        if (person === OPERATOR) await hub.hooks.fire(activity, served, builder, opensLinks ? links : undefined);
        return { links };
      },
    ),

    route(
      "POST /api/command",
      {
        about:
          "Drive the caller's focused window. `workspace` is an id or a folder's path; a repeated `id` does nothing",
        needs: "person",
        input: {
          verb: z.enum(Object.keys(VERBS)),
          args: z.union([z.record(z.string(), z.unknown()), z.array(z.unknown())]).default({}),
          workspace: shape.path.optional(),
          id: shape.id.optional(),
        },
      },
      async ({ verb, args: given, workspace: named, id }, { caller }) => {
        const schema = VERBS[verb] as z.ZodObject;
        const names = Object.keys(schema.shape);
        const fields = Array.isArray(given)
          ? Object.fromEntries(given.map((value, at) => [names[at] ?? at, value]))
          : given;
        const { data: args } = schema.safeParse(fields);
        if (!args) throw new BothyError("bad-request", `${verb} takes ${names.join(", ") || "no arguments"}.`);
        const workspace = hub.workspaces.folders.find(({ folder }) => named && folder === named)?.id ?? named;
        if (workspace !== undefined) await admit(hub, "viewer", caller, workspace);
        const target = windows.focused(caller.person, workspace);
        if (!target) throw noWindow();
        if (id && !(await isFirst(`command/${caller.person}/${id}`))) return { isRepeat: true };
        const { person, window } = target;
        hub.events.publish({ workspace: target.workspace, person, window }, { type: "command", verb, args }, true);
        return { workspace: target.workspace, window };
      },
    ),
  ];
};
