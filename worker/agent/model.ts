// What the loop asks of a model.

import type { Entry, Reply, Usage } from "./journal.ts";

export interface ToolDescription {
  readonly name: string;
  readonly description: string;
  /** JSON Schema. */
  readonly parameters: Readonly<Record<string, unknown>>;
}

/** A piece of a reply as it arrives. After `retry`, the pieces before it no longer count. */
export type ModelEvent =
  | { readonly type: "text" | "reasoning"; readonly text: string }
  | { readonly type: "retry"; readonly message: string; readonly delayMs: number };

export interface ModelRequest {
  /** Lets a service keep one conversation's cache together. */
  readonly run?: string;
  readonly instructions: string;
  readonly journal: readonly Entry[];
  /** The text, or the image in base64, of each attachment in the journal, by its digest. */
  readonly attached?: ReadonlyMap<string, string>;
  readonly tools: readonly ToolDescription[];
  readonly signal: AbortSignal;
  readonly onEvent: (event: ModelEvent) => void;
  /** Hears of each attempt that was stopped or broke off, which a service charges for all the same. */
  readonly onWaste?: (usage: Usage) => void;
}

export interface Model {
  /** Resolves only to a reply that arrived whole. A failure is a BothyError. */
  reply(request: ModelRequest): Promise<Reply>;
}
