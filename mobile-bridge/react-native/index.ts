// The package `bothy-mobile`.

export type { AttachedFile } from "../../worker/agent/attachments.ts";
export { type Entry, subjectOf } from "../../worker/agent/journal.ts";
export type { ModelChoice } from "../../worker/agent/models/providers.ts";
export type { AppEngine } from "../../worker/app/engine.ts";
export type { Live } from "../../worker/app/live.ts";
export type { ShownProposal } from "../../worker/workspace/review.ts";
export type { JoinedRoom, MobileDevice, MobileEvent, NamedWorkspace } from "../channel/device.ts";
export type { Status } from "../client/bridge.ts";
export { type Command, useCommand } from "./command.ts";
export { type Conversation, useConversation } from "./conversation.ts";
export { type Answer, type Bothy, useAnswer, useBothy, useEvents, useFiles, useProposals } from "./hooks.ts";
export { newId } from "./ids.ts";
export { BothyProvider, type BothyProviderProps, BothyScreens } from "./provider.tsx";
