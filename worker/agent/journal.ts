// What a run writes down, in order. The model's prompt, a resumed run and every screen are all made from it.

import { randomHex } from "../core/bytes.ts";
import type { ErrorCode } from "../errors.ts";
import type { Landing } from "../workspace/view.ts";
import type { ImageType } from "./host.ts";
import type { ModelChoice } from "./models/providers.ts";

/** In review mode a run's changes gather in one proposal. In automatic mode each step lands at once. */
export type Mode = "review" | "automatic" | "read-only";

export interface ToolCall {
  readonly id: string;
  readonly name: string;
  /** JSON as the model wrote it, which may be broken. */
  readonly arguments: string;
}

export interface Usage {
  /** Those read from the service's cache, or written to it, are among them. */
  readonly inputTokens: number;
  readonly outputTokens: number;
  readonly cacheReadTokens?: number;
  readonly cacheWriteTokens?: number;
  /** By the price that the model was chosen with, or else as the service gave it. */
  readonly cost?: number;
  /** The service gave no count. */
  readonly isEstimate?: boolean;
}

export type Block = ({ readonly type: "text" | "reasoning"; readonly text: string } | { readonly type: "call" }) & {
  /** Signatures, sealed reasoning and ids. */
  readonly metadata?: object;
};

/** What a model must get back exactly as it gave it. No other model is sent it. */
export interface Native {
  readonly source: string;
  readonly blocks?: readonly Block[];
  /** Of a Chat Completions message. */
  readonly fields?: Readonly<Record<string, unknown>>;
}

export interface RunSettings {
  readonly model: ModelChoice;
  readonly mode: Mode;
  readonly environments: readonly string[];
}

/** Its content is stored apart, once, however many tasks name it. */
export interface Attachment {
  readonly name: string;
  /** SHA-256 of what the model is sent: a PDF's text, or an image as it was scaled down. */
  readonly digest: string;
  readonly mediaType: "text/plain" | ImageType;
  readonly sizeBytes: number;
}

export interface Task extends RunSettings {
  readonly type: "task";
  readonly attachments?: readonly Attachment[];
  readonly text: string;
}

export interface Reply {
  readonly type: "reply";
  /** Names the change sets of its calls. Models reuse their own ids, and a rewind reuses places in the journal. */
  readonly id?: string;
  readonly text: string;
  /** For people to read. */
  readonly reasoning?: string;
  readonly native?: Native;
  readonly calls: readonly ToolCall[];
  /** The length limit ended it. */
  readonly isCut: boolean;
  readonly usage: Usage;
}

export interface Question {
  readonly text: string;
  readonly options: readonly string[];
}

/** Results follow their reply in the order of its calls, exactly one for each. */
export interface Result {
  readonly type: "result";
  readonly call: Pick<ToolCall, "id" | "name">;
  readonly text: string;
  readonly isError: boolean;
  readonly landing?: Landing;
  /** The turn ends here, until the person answers. */
  readonly question?: Question;
  /** The text is the run's plan, which is shown whole and outlasts a summary. */
  readonly isPlan?: boolean;
  /** Of a sub-run: what it used, and the paths that it changed. */
  readonly usage?: Usage;
  readonly changed?: readonly string[];
}

export interface End {
  readonly type: "end";
  readonly outcome: "done" | "asked" | "stopped" | "limit" | "failed";
  readonly question?: Question;
  readonly message?: string;
  readonly hint?: string;
  readonly code?: ErrorCode;
  /** At a limit: where the work has got to. */
  readonly handoff?: string;
  /** Of what background processes wrote after the last command. */
  readonly landing?: Landing;
}

export type Entry =
  | Task
  | Reply
  | Result
  | End
  /** A run was continued with other settings, and no new task. */
  | ({ readonly type: "settings" } & RunSettings)
  /** A note is something that the loop itself tells the model. A summary stands in for all that came before it. */
  | { readonly type: "note" | "summary"; readonly text: string; readonly usage?: Usage };

export const settingsIn = (journal: readonly Entry[]): RunSettings | undefined =>
  journal.findLast((entry) => "model" in entry);

export interface RunSummary {
  readonly id: string;
  /** From its first task, unless it was renamed. */
  readonly title: string;
  /** ISO 8601: when it was last given a task. */
  readonly time: string;
  /** In a search: the words around the first match in a message. */
  readonly excerpt?: string;
}

export const journalOf = (run: string): string => `run/${run}`;

/** The name of another log that belongs to a run, and is deleted with it. */
export const besideRun = (run: string, what = ""): string => `beside/${run}/${what}`;

/** The paths whose changes landed or wait for review. */
export function changedIn(entries: readonly Entry[]): string[] {
  const pathsOf = ({ landing, changed = [] }: Pick<Result, "landing" | "changed">): readonly string[] =>
    !landing || landing.outcome === "refused" || ("why" in landing && landing.why === "conflict")
      ? changed
      : landing.paths;
  return [
    ...new Set(entries.flatMap((entry) => (entry.type === "result" || entry.type === "end" ? pathsOf(entry) : []))),
  ];
}

/** The letter keeps it apart from a commit's number. */
export const newRunId = (): string => `r${randomHex(4)}`;

/** Undefined unless the arguments are a JSON object. Some models send nothing for a call that needs none. */
export function argumentsOf(call: ToolCall): Record<string, unknown> | undefined {
  try {
    const value = JSON.parse(call.arguments.trim() || "{}");
    return value?.constructor === Object ? value : undefined;
  } catch {
    return undefined;
  }
}

/** What a call is about, for showing beside its tool's name. */
export function subjectOf(call: ToolCall): string {
  const { command, pattern, path, glob, url, task, action } = argumentsOf(call) ?? {};
  return String(command ?? pattern ?? path ?? glob ?? url ?? task ?? action ?? "");
}
