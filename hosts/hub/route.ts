// A route of the API: who may call it, what it takes and what it does. Every request passes `dispatch`.

import { z } from "zod";
import { BothyError, type ErrorCode } from "../../worker/errors.ts";
import type { Author } from "../../worker/ledger/change-set.ts";
import type { Failure } from "../../worker/sync/client.ts";
import type { Role } from "../../worker/workspace/engine.ts";
import { type Caller, OPERATOR } from "./accounts.ts";
import type { Hub } from "./hub.ts";
import type { Served } from "./served.ts";

/**
 * A role is the least that is needed in the workspace that the path names.
 * `host` is its owner and the hub's operator.
 */
export type Need = "anyone" | "person" | "operator" | Role | "host";

export interface InWorkspace {
  readonly caller: Caller;
  readonly served: Served;
  readonly role: Role;
  /** The caller, as this workspace's receipts name them. */
  readonly author: Author;
}

type Context<N extends Need> = N extends "anyone"
  ? { readonly caller?: Caller }
  : N extends "person" | "operator"
    ? { readonly caller: Caller }
    : InWorkspace;

export interface Route {
  /** Such as `POST /api/workspaces/:workspace/push`. */
  readonly name: string;
  readonly about: string;
  readonly needs: Need;
  /** Of the body, or a GET's query, together with the names in the path other than `workspace`. */
  readonly input: z.ZodObject;
  /** Gives plain data, or a Response. */
  handle(input: never, context: never): unknown;
}

/** It runs once as the hub starts, so it may keep state, and can clear up with `hub.onClose`. */
export type Module = (hub: Hub) => readonly Route[];

export function route<N extends Need, Shape extends z.ZodRawShape = Record<never, never>>(
  name: `${"GET" | "POST" | "DELETE"} /api/${string}`,
  { about, needs, input }: { readonly about: string; readonly needs: N; readonly input?: Shape },
  handle: (input: z.output<z.ZodObject<Shape>>, context: Context<N>) => unknown,
): Route {
  if (isInWorkspace(needs) !== name.includes("/:workspace")) throw new Error(`${name} and its need do not agree.`);
  return { name, about, needs, input: z.strictObject(input ?? {}), handle };
}

const RANKS = { viewer: 0, editor: 1, owner: 2, host: 2 } as const;
const isInWorkspace = (needs: Need): needs is keyof typeof RANKS => needs in RANKS;

export const STATUSES: Partial<Record<ErrorCode, number>> = {
  "bad-request": 400,
  usage: 400,
  "unknown-token": 401,
  "not-allowed": 403,
  "bad-origin": 403,
  "bad-invitation": 403,
  "no-route": 404,
  "no-window": 409,
  "name-taken": 409,
  "too-large": 413,
  "too-fast": 429,
  "hub-failed": 500,
  "hub-full": 503,
  "database-failed": 503,
  busy: 503,
  "room-full": 507,
};

export const OTHER_STATUS = 422;

export const statusOf = ({ code }: Failure): number => STATUSES[code] ?? OTHER_STATUS;

/** What went wrong inside the hub is for its operator's eyes. */
export function failureOf(hub: Hub, error: unknown): Failure & { readonly hint: string } {
  if (!(error instanceof BothyError)) hub.warn(error);
  const { code, message, hint } = error instanceof BothyError ? error : new BothyError("hub-failed", "The hub failed.");
  return { code, message, hint };
}

export const noToken = (): BothyError => new BothyError("unknown-token", "The hub does not know this device.");

/** It needs nothing of a request's body, so a stranger's is never read. */
export async function admit(hub: Hub, needs: Need, caller: Caller | undefined, workspace: unknown): Promise<object> {
  if (needs === "anyone") return { caller };
  if (!caller) throw noToken();
  if ((needs === "operator" || needs === "host") && caller.person !== OPERATOR)
    throw new BothyError("not-allowed", "Only the hub's operator may do that.");
  if (!isInWorkspace(needs)) return { caller };
  const member = await hub.workspaces.member(String(workspace), caller);
  if (!member) throw new BothyError("not-allowed", "You are not a member of that workspace.");
  if (RANKS[member.role] < RANKS[needs])
    throw new BothyError("not-allowed", `Your role here is ${member.role}, which may not do that.`);
  const served = await hub.workspaces.get(String(workspace));
  return { caller, served, role: member.role, author: { kind: "person", name: member.name } } satisfies InWorkspace;
}

/** `context` is from `admit`. */
export async function dispatch({ name, input, handle }: Route, given: object, context: object): Promise<unknown> {
  const { served } = context as Partial<InWorkspace>;
  const { workspace: _named, ...rest } = given as { workspace?: unknown };
  const checked = input.safeParse(name.includes("/:workspace") ? rest : given);
  if (!checked.success) {
    const [{ path, message }] = checked.error.issues as [z.core.$ZodIssue];
    throw new BothyError("bad-request", `${path.join(".") || "The request"} is not right: ${message.slice(0, 300)}.`);
  }
  const result = await handle(checked.data as never, context as never);
  await served?.durable();
  return result ?? {};
}
