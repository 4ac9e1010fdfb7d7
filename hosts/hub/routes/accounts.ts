// Who the caller is, joining by an invitation, and adding, recovering and removing devices.

import { z } from "zod";
import { randomHex } from "../../../worker/core/bytes.ts";
import { BothyError } from "../../../worker/errors.ts";
import type { Joined, Me } from "../../../worker/sync/api.ts";
import { type Caller, OPERATOR } from "../accounts.ts";
import type { Hub } from "../hub.ts";
import { noInvitation } from "../rooms.ts";
import { type Module, route } from "../route.ts";
import * as shape from "../shapes.ts";

const DEVICE_LINK_MS = 10 * 60_000;
const code = z.string().trim().max(200);

export const mayCreateRooms = (hub: Hub, { person }: Caller): boolean =>
  person === OPERATOR || hub.limits.membersCreateRooms;

export const accountRoutes: Module = (hub) => {
  const { accounts, rooms } = hub;
  return [
    route(
      "GET /api/me",
      { about: "Say who the caller is, and list their workspaces", needs: "person" },
      async (_, { caller }) => {
        const rights = { isOperator: caller.person === OPERATOR, mayCreateRooms: mayCreateRooms(hub, caller) };
        const formerCodeUntilMs = await accounts.formerCodeUntilMs(caller.person);
        return { ...caller, ...rights, formerCodeUntilMs, workspaces: await hub.workspaces.of(caller) } satisfies Me;
      },
    ),

    route(
      "POST /api/invitation",
      { about: "Say where an invitation leads", needs: "anyone", input: { code } },
      async (input) => {
        const offer = await rooms.offer(input.code);
        return offer?.room ? { room: (await rooms.get(offer.room))?.name, role: offer.role } : {};
      },
    ),

    route(
      "POST /api/join",
      {
        about: "Use an invitation to a room, a link for another device, or a recovery code",
        needs: "anyone",
        input: { code, name: shape.name.optional(), device: shape.name.default("A device") },
      },
      async (input, { caller }): Promise<Joined> => {
        const offer = await rooms.offer(input.code);
        if (!offer) {
          const person = await accounts.recover(input.code);
          if (!person) throw noInvitation();
          return {
            token: await accounts.addDevice(person, "", input.device),
            recoveryCode: await accounts.newRecoveryCode(person),
          };
        }
        // Or whoever has a lost device could come back after it is signed out.
        if (!(await accounts.devices(offer.by)).some(({ id }) => id === offer.device)) throw noInvitation();
        if (offer.room === undefined) {
          await rooms.redeem(input.code, offer, offer.by, "");
          return { token: await accounts.addDevice(offer.by, "", input.device) };
        }
        const person = caller?.person ?? `person-${randomHex(8)}`;
        const name = input.name ?? caller?.name;
        if (!name) throw new BothyError("bad-request", "Give the name by which the room will know you.");
        await rooms.redeem(input.code, offer, person, name);
        if (caller) return { workspace: offer.room };
        const token = await accounts.addDevice(person, name, input.device);
        return { workspace: offer.room, token, recoveryCode: await accounts.newRecoveryCode(person) };
      },
    ),

    route("GET /api/devices", { about: "List the caller's devices", needs: "person" }, (_, { caller }) =>
      accounts.devices(caller.person),
    ),

    route(
      "POST /api/devices",
      { about: "Make a code that adds one device within ten minutes", needs: "person" },
      (_, { caller }) =>
        rooms.invite({ by: caller.person, device: caller.device, uses: 1, expiresMs: Date.now() + DEVICE_LINK_MS }),
    ),

    route(
      "DELETE /api/devices/:id",
      { about: "Sign a device out", needs: "person", input: { id: shape.id } },
      ({ id }, { caller }) => accounts.removeDevice(caller.person, id),
    ),

    route(
      "POST /api/recovery-code",
      {
        about: "Replace the caller's recovery code. Unless that is given, it goes on working for 30 days",
        needs: "person",
        input: { current: code.optional() },
      },
      async ({ current }, { caller }) => ({ recoveryCode: await accounts.newRecoveryCode(caller.person, current) }),
    ),
  ];
};
