// What a phone has besides a workspace's engine. It crosses the channel as the engine does.

import type { AttachedFile } from "../../worker/agent/attachments.ts";
import type { ModelChoice } from "../../worker/agent/models/providers.ts";
import type { EngineEvent } from "../../worker/app/engine.ts";
import type { HubWorkspace } from "../../worker/sync/api.ts";
import type { Exported } from "../../worker/workspace/upkeep/archive.ts";

/** Where a hub has a workspace, and this phone's standing there when it last heard. */
export interface OnHub extends Pick<HubWorkspace, "id" | "kind" | "role" | "member"> {
  readonly address: string;
  /** Only a stand-in for the one that native code keeps. */
  readonly token: string;
}

export interface JoinedRoom {
  /** The id on this phone of what the link led to. A device link of someone who is in no room leads to none. */
  readonly workspace?: string;
  /** Given once. Show it: it is the person's way back if they lose their devices. */
  readonly recoveryCode?: string;
}

export interface NamedWorkspace {
  /** Letters, digits, `_` and `-`, up to 64. Using a new one makes an empty workspace. */
  readonly id: string;
  readonly name: string;
  /** What is on this phone is then a replica. */
  readonly hub?: OnHub;
}

export interface MobileDevice {
  workspaces(): Promise<NamedWorkspace[]>;
  /** Makes or renames one. */
  putWorkspace(workspace: Omit<NamedWorkspace, "hub">): Promise<void>;
  /** Takes an invitation, a device link or a hub's own address, and lists each workspace that it opens. */
  joinRoom(link: string, name?: string): Promise<JoinedRoom>;
  /** Stops its runs, and destroys its files and history. Of a room, only this phone's copy goes. */
  deleteWorkspace(id: string): Promise<void>;
  /** Asks where to save the files and their history. Undefined if the person cancels, here and below. */
  exportWorkspace(id: string): Promise<Exported | undefined>;
  /** Asks for an archive from any host, and fills this empty workspace from it. */
  importWorkspace(id: string): Promise<Pick<Exported, "files" | "commits"> | undefined>;
  /** For `transfers.import`, or to attach to a message. */
  pick(kind: "document" | "photo"): Promise<AttachedFile[]>;
  /** Asks where to save it. False if the person cancels. */
  save(name: string, bytes: Uint8Array): Promise<boolean>;
  /** Shows the system's own dialog for this model's key. False if the person cancels. */
  enterKey(model: ModelChoice): Promise<boolean>;
  /** The same for the token of a Git remote's origin. */
  enterGitToken(address: string): Promise<boolean>;
  isMuted(workspace: string, run: string): Promise<boolean>;
  mute(workspace: string, run: string, isMuted: boolean): Promise<void>;
  /** Where `bothy env export` was published, for environments that the app does not ship. It holds from the next start. */
  setEnvironmentSite(address?: string): Promise<void>;
  /** Draws Bothy's own screens in the WebView. */
  showScreens(workspace: string): Promise<void>;
}

export type MobileEvent =
  | EngineEvent
  /** The person tapped a notification, or chose another workspace on Bothy's screens. */
  | { readonly type: "opened"; readonly run?: string }
  /** The system was short of memory, and this many bytes of caches were given back. */
  | { readonly type: "memory"; readonly freedBytes: number }
  /** A conversation was muted or unmuted, or a workspace made, renamed or deleted. */
  | { readonly type: "device" };
