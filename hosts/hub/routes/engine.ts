// The app's engine, served: a route for each method that engine-methods.ts declares.

import { z } from "zod";
import type { Message } from "../../../worker/app/conversations.ts";
import { CHANNEL, isChannelRun } from "../../../worker/sync/api.ts";
import { ENGINE_METHODS, RUN } from "../engine-methods.ts";
import type { Hub } from "../hub.ts";
import { type InWorkspace, type Module, route } from "../route.ts";
import type { Seat } from "../served.ts";

type Method = (...args: unknown[]) => Promise<unknown>;

function invoke({ engine }: Seat, name: string, args: readonly unknown[]): Promise<unknown> {
  const [section, method] = name.split(".") as [string, string?];
  const found = Reflect.get(engine, section);
  return ((method === undefined ? found : found[method]) as Method)(...args);
}

async function call(
  hub: Hub,
  name: string,
  args: unknown[],
  run: string | undefined,
  context: InWorkspace,
): Promise<unknown> {
  const { served, caller, role } = context;
  const isPublic = run !== undefined && isChannelRun(run) && served.folder === undefined;
  const owner = isPublic ? CHANNEL : caller.person;
  const seat = await served.seat(owner);
  if (run === undefined) return invoke(seat, name, args);
  // Reads find nothing of another's run, since each member has logs of their own. The ledger's names are shared.
  if (!isPublic && role !== "viewer" && ENGINE_METHODS[name]?.[0] !== "viewer") await served.reserve(run, owner);
  const job = { seat: owner, by: caller.person, run };
  if (name === "runs.send") return hub.jobs.add(served, { ...job, message: args[1] as Message | undefined });
  if (["runs.stop", "runs.remove", "runs.resend"].includes(name)) await hub.jobs.cancel(served, { run });
  const result = await invoke(seat, name, args);
  if (name === "runs.resend") await hub.jobs.add(served, job, args[1] as number);
  return result;
}

export const engineRoutes: Module = (hub) =>
  Object.entries(ENGINE_METHODS).map(([name, [needs, ...shapes]]) => {
    // JSON has no undefined, so a script says null, or leaves the last ones out.
    const fill = (given: unknown): unknown =>
      Array.isArray(given) && given.length <= shapes.length ? shapes.map((_, at) => given[at] ?? undefined) : given;
    const args = z.preprocess(fill, z.tuple(shapes as [z.ZodType])).prefault([]);
    const takesRun = shapes[0] === RUN;
    return route(
      `POST /api/workspaces/:workspace/engine/${name}`,
      { about: `Call the app's ${name}, and give {result}`, needs, input: { args } },
      async (input, context) => ({
        result: await call(hub, name, input.args, takesRun ? (input.args[0] as string) : undefined, context),
      }),
    );
  });
