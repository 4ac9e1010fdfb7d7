// Crews. The background hub runs them; any other hub that serves the same folder passes requests on to it.

import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { type Answer, type CrewApi, crewOn } from "../../../worker/crew/api.ts";
import { CREW_METHODS, MAX_MESSAGE_CHARACTERS } from "../../../worker/crew/methods.ts";
import { BothyError } from "../../../worker/errors.ts";
import type { OpenCrew } from "../../node/crew/open.ts";
import { hasCrew, storedStatus } from "../../node/crew/places.ts";
import { servedInBackground } from "../background.ts";
import type { Hub } from "../hub.ts";
import { type Module, route } from "../route.ts";
import type { Served } from "../served.ts";

const POLL_MS = 500;
const GATHER_MS = 20;
const PATIENCE_MS = 60_000;
const COLLECT_MS = 5000;

/** Reviews and merges that are under way, or done and not yet collected, by who asked for what. */
const lengthy = new Map<string, Promise<Answer>>();

async function invoke(crew: CrewApi, asker: string, method: string, request: object): Promise<Answer> {
  const call = async (): Promise<Answer> => ({
    result: await (crew[method as keyof CrewApi] as (request: object) => Promise<unknown>)(request),
  });
  if (method !== "consult" && method !== "merge") return call();
  const key = JSON.stringify([asker, method, request]);
  const answer = lengthy.get(key) ?? call();
  // One that nobody comes back for must not be given later, for work that has changed.
  const forget = (): unknown =>
    setTimeout(() => lengthy.get(key) === answer && lengthy.delete(key), COLLECT_MS).unref();
  if (!lengthy.has(key)) answer.then(forget, forget);
  lengthy.set(key, answer);
  let isPending = false;
  const pause = sleep(PATIENCE_MS, undefined, { ref: false }).then(() => {
    isPending = true;
    return { isPending };
  });
  return Promise.race([answer, pause]).finally(() => isPending || lengthy.delete(key));
}

function folderOf({ folder }: Served): string {
  if (folder) return folder;
  throw new BothyError("no-repository", "A crew needs a Git repository in a folder, and not a room.");
}

async function inBackground(served: Served): Promise<CrewApi> {
  const { client, workspace } = await servedInBackground(folderOf(served));
  return crewOn(client, workspace.id);
}

function tellOfOthersCrews(hub: Hub): void {
  const seen = new Map<string, string>();
  hub.every(POLL_MS, async () => {
    for (const { id, workspace } of hub.workspaces.folders.filter((each) => hasCrew(each.workspace))) {
      const now = JSON.stringify(await storedStatus(workspace));
      if (seen.get(id) !== now) hub.events.publish({ workspace: id }, { type: "crew" });
      seen.set(id, now);
    }
  });
}

export const crewRoutes: Module = (hub) => {
  const crews = new Map<string, Promise<OpenCrew>>();
  const open = (served: Served): Promise<OpenCrew> => {
    const { id, workspace } = served;
    let timer: NodeJS.Timeout | undefined;
    const tell = (): void => {
      timer = undefined;
      hub.events.publish({ workspace: id }, { type: "crew" });
    };
    const onChange = (): void => {
      if (!timer) timer = setTimeout(tell, GATHER_MS);
    };
    const opening =
      crews.get(id) ??
      import("../../node/crew/open.ts").then(({ openCrew }) => openCrew(workspace, folderOf(served), id, onChange));
    crews.set(id, opening);
    opening.catch(() => crews.delete(id));
    return opening;
  };
  const close = async (id: string, endsPrograms: boolean): Promise<void> => {
    await (await crews.get(id)?.catch(() => undefined))?.close(endsPrograms);
    crews.delete(id);
  };
  if (!hub.options.isBackground) tellOfOthersCrews(hub);
  else
    for (const served of hub.workspaces.folders)
      if (hasCrew(served.workspace)) open(served).catch((error) => hub.warn(error));
  hub.onClose(() => Promise.all([...crews.keys()].map((id) => close(id, false))));

  const methods = Object.entries(CREW_METHODS).map(([method, [, about, input]]) =>
    route(
      `POST /api/workspaces/:workspace/crew/${method}`,
      { about, needs: "host", input },
      async (request, { served, author }) => {
        // Looking starts nothing.
        if (method === "status" && !crews.has(served.id)) return { result: await storedStatus(served.workspace) };
        return invoke(
          hub.options.isBackground ? (await open(served)).crew.as(author.name) : await inBackground(served),
          served.id,
          method,
          request,
        );
      },
    ),
  );
  const asAgent = {
    about: "Call a crew's method as the agent that has this secret. `done` ends the turn of one in a terminal",
    needs: "anyone",
    input: {
      crew: z.string().max(200),
      secret: z.string().length(32),
      method: z.string().max(40),
      request: z.looseObject({}),
    },
  } as const;
  return [
    ...methods,
    route("POST /api/crew/agent", asAgent, async ({ crew: id, secret, method, request }) => {
      const crew = (await crews.get(id))?.crew;
      if (!crew) throw new BothyError("not-allowed", "This agent is no member of a crew that is running here.");
      const member = crew.memberWith(secret);
      if (method !== "done") return invoke(crew.as(member), member.id, method, request);
      return crew.endTurn(member, String(request.text ?? "").slice(0, MAX_MESSAGE_CHARACTERS));
    }),
    route(
      "POST /api/workspaces/:workspace/crew/stop",
      { about: "Pause this folder's crew, end its programs, and stop serving the folder", needs: "host" },
      async (_, { served }) => {
        await close(served.id, true);
        if (hub.options.isBackground) await hub.workspaces.removeFolder(served.id);
        return { othersLeft: hub.workspaces.folders.length };
      },
    ),
  ];
};
