// Making rooms, and their members, invitations and settings.

import { z } from "zod";
import { BothyError } from "../../../worker/errors.ts";
import type { HubWorkspace, RoomDetails } from "../../../worker/sync/api.ts";
import type { Role } from "../../../worker/workspace/engine.ts";
import { transact } from "../../../worker/workspace/transaction.ts";
import { collect } from "../../../worker/workspace/upkeep/collect.ts";
import { Workspace } from "../../../worker/workspace/workspace.ts";
import { OPERATOR } from "../accounts.ts";
import { eraseDeletedRooms, SETTLED_MS } from "../erase.ts";
import { spendingOf } from "../models.ts";
import { sizeOfRoom } from "../room-store.ts";
import type { Room } from "../rooms.ts";
import { type Module, route } from "../route.ts";
import type { Served } from "../served.ts";
import * as shape from "../shapes.ts";
import { mayCreateRooms } from "./accounts.ts";

const DAY_SECONDS = 86_400;

export function roomId({ id, folder }: Served): string {
  if (folder !== undefined)
    throw new BothyError("bad-request", "That workspace is a folder. Share it to make it a room.");
  return id;
}

export const roomRoutes: Module = (hub) => {
  const { rooms } = hub;
  hub.every(SETTLED_MS / 4, () => eraseDeletedRooms(hub));
  const setRole = async (served: Served, person: string, role?: Role): Promise<void> => {
    // Their seat is needed to stop their runs, and cannot be opened once they have left.
    if (await rooms.member(roomId(served), person)) await served.seat(person);
    await rooms.setRole(served.id, person, role);
    if (role === undefined || role === "viewer") await hub.jobs.cancel(served, { by: person });
  };

  return [
    route(
      "POST /api/rooms",
      { about: "Make a room", needs: "person", input: { name: shape.name } },
      async ({ name }, { caller }) => {
        if (!mayCreateRooms(hub, caller))
          throw new BothyError("not-allowed", "On this hub only its operator makes rooms.");
        return {
          id: (await rooms.create(name, caller)).id,
          name,
          kind: "room",
          role: "owner",
          member: caller.name,
        } satisfies HubWorkspace;
      },
    ),

    route(
      "GET /api/workspaces/:workspace/room",
      { about: "Describe a room", needs: "viewer" },
      async (_, { served }) => {
        const { id, name, members, mode } = (await rooms.get(roomId(served), true)) as Room;
        const sizeBytes = await sizeOfRoom(Workspace.engineOf(served.workspace).records.store);
        const size = { sizeBytes, maxBytes: hub.limits.maxRoomBytes };
        return { id, name, members, mode, ...size, ...(await spendingOf(hub, id)) } satisfies RoomDetails;
      },
    ),

    route(
      "POST /api/workspaces/:workspace/room",
      {
        about: "Change a room's name, its agents' mode or its monthly spending cap",
        needs: "owner",
        input: {
          name: shape.name.optional(),
          mode: shape.mode.optional(),
          cap: z.strictObject({ tokens: shape.count, cost: z.number().nonnegative().optional() }).optional(),
        },
      },
      (change, { served, caller }) => {
        const { monthlyTokens } = hub.limits;
        if ((change.cap?.tokens ?? 0) > monthlyTokens && caller.person !== OPERATOR)
          throw new BothyError("not-allowed", `Only the hub's operator may allow over ${monthlyTokens} tokens.`);
        return rooms.change(roomId(served), JSON.parse(JSON.stringify(change)));
      },
    ),

    route(
      "DELETE /api/workspaces/:workspace/room",
      { about: "Delete a room for good, confirmed by its name", needs: "owner", input: { name: shape.name } },
      async ({ name }, { served }) => {
        if (name !== (await rooms.get(roomId(served), true))?.name)
          throw new BothyError("bad-request", "That is not the room's name, so nothing was deleted.");
        await hub.jobs.cancel(served);
        await rooms.delete(served.id);
        eraseDeletedRooms(hub).catch((error: unknown) => hub.warn(error));
      },
    ),

    route(
      "POST /api/workspaces/:workspace/gc",
      {
        about: "Free the versions of files that only commits older than some days need",
        needs: "owner",
        input: { keepDays: z.number().nonnegative() },
      },
      async ({ keepDays }, { served }) => {
        const workspace = roomId(served);
        const engine = Workspace.engineOf(served.workspace);
        const collected = await transact(engine, () => collect(engine, keepDays));
        hub.events.publish({ workspace }, { type: "room" });
        return collected;
      },
    ),

    route(
      "POST /api/workspaces/:workspace/invitations",
      {
        about: "Make an invitation",
        needs: "owner",
        input: {
          role: shape.role.default("editor"),
          seconds: z
            .number()
            .positive()
            .max(30 * DAY_SECONDS)
            .default(DAY_SECONDS),
          uses: z.int().min(1).max(2000).default(1),
        },
      },
      ({ role, seconds, uses }, { served, caller }) =>
        rooms.invite({
          room: roomId(served),
          role,
          uses,
          by: caller.person,
          device: caller.device,
          expiresMs: Date.now() + seconds * 1000,
        }),
    ),

    route(
      "DELETE /api/workspaces/:workspace/invitations",
      { about: "Take back every invitation", needs: "owner" },
      (_, { served }) => rooms.withdraw(roomId(served)),
    ),

    route(
      "POST /api/workspaces/:workspace/members/:person",
      { about: "Change a member's role", needs: "owner", input: { person: shape.id, role: shape.role } },
      ({ person, role }, { served }) => setRole(served, person, role),
    ),

    route(
      "DELETE /api/workspaces/:workspace/members/:person",
      {
        about: "Remove a member, cut their connections, and take back every invitation",
        needs: "owner",
        input: { person: shape.id },
      },
      // One that they still hold would let them straight back in.
      ({ person }, { served }) => setRole(served, person).then(() => rooms.withdraw(served.id)),
    ),

    route(
      "POST /api/workspaces/:workspace/leave",
      { about: "Leave a room", needs: "viewer" },
      (_, { served, caller }) => setRole(served, caller.person),
    ),
  ];
};
