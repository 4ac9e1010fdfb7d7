// What a hub's routes and events carry, besides sync.

import type { Mode } from "../agent/journal.ts";
import type { Role } from "../workspace/engine.ts";
import type { News } from "./protocol.ts";

export interface HubWorkspace {
  readonly id: string;
  readonly name: string;
  /** A folder on the hub's own computer is its operator's alone. */
  readonly kind: "folder" | "room";
  readonly role: Role;
  /** The caller's name in it. */
  readonly member: string;
  readonly path?: string;
}

export interface Me {
  readonly person: string;
  readonly name: string;
  readonly device: string;
  /** The operator holds the token that `bothy serve` printed. */
  readonly isOperator: boolean;
  readonly mayCreateRooms: boolean;
  /** Their recovery code was replaced by someone who did not give it, and so works until then. */
  readonly formerCodeUntilMs?: number;
  readonly workspaces: readonly HubWorkspace[];
}

export interface Device {
  readonly id: string;
  readonly name: string;
  readonly timeMs: number;
}

export interface Invitation {
  readonly code: string;
  readonly expiresMs: number;
}

export interface Joined {
  /** Left out when the caller already had one. */
  readonly token?: string;
  /** Given once, to a new person or to one who has just used theirs. */
  readonly recoveryCode?: string;
  readonly workspace?: string;
}

export interface Member {
  readonly person: string;
  /** No two members of a room share one, and it is never given to another. */
  readonly name: string;
  readonly role: Role;
}

/** In a calendar month. */
export interface Spending {
  readonly tokens: number;
  readonly cost?: number;
}

export interface RoomDetails {
  readonly id: string;
  readonly name: string;
  readonly members: readonly Member[];
  /** Of the runs that are started in the channel. */
  readonly mode: Mode;
  readonly cap: Spending;
  readonly spent: Spending;
  /** Of all the versions of its files. */
  readonly sizeBytes: number;
  readonly maxBytes: number;
}

/** Where one window is. */
export interface Whereabouts {
  readonly path?: string;
  /** Offsets into the text. */
  readonly cursor?: { readonly anchor: number; readonly head: number };
  readonly cell?: { readonly sheet: string; readonly row: number; readonly column: number };
  readonly isEditing?: boolean;
}

export interface Presence extends Whereabouts {
  readonly window: string;
  readonly person: string;
  readonly name: string;
}

export interface ChannelMessage {
  readonly id: string;
  readonly name: string;
  readonly timeMs: number;
  readonly text: string;
  /** The run that it summoned or steered. */
  readonly run?: string;
}

export interface Notice {
  readonly id: string;
  readonly run: string;
  readonly title: string;
  readonly timeMs: number;
  readonly state: "done" | "waits" | "failed";
  readonly isRead?: boolean;
}

/** Stands for all of the channel's runs among the muted conversations. */
export const CHANNEL = "channel";
export const isChannelRun = (run: string): boolean => run.startsWith(`${CHANNEL}-`);

export type RoomEvent =
  /** Its name, members or settings changed. */
  | { readonly type: "room" }
  | { readonly type: "spent" }
  /** With no `presence`, that window has gone. */
  | { readonly type: "presence"; readonly window: string; readonly presence?: Presence }
  | { readonly type: "channel"; readonly isNew?: true }
  /** With no `notice`, some were read or muted. */
  | { readonly type: "notice"; readonly notice?: Notice }
  | { readonly type: "command"; readonly verb: string; readonly args: Readonly<Record<string, unknown>> };

/** An engine's events, those above and other modules' own all have this much. */
export interface HubEvent {
  readonly type: string;
  readonly workspace?: string;
  /** On `changed`, for replicas. */
  readonly news?: News;
  /** On a room's `changed`. While it stays false, nobody need ask about proposals again. */
  readonly hasProposals?: boolean;
}
