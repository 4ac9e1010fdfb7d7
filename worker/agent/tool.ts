// A tool is plain data: a name, a description, a schema for its arguments, and what it does.

import type { z } from "zod";
import type { Machine } from "../sandbox/port.ts";
import type { Landing } from "../workspace/view.ts";
import type { WorkspaceView } from "../workspace/workspace-view.ts";
import type { AgentHost } from "./host.ts";
import type { Mode, Result } from "./journal.ts";
import type { CallRights } from "./policy/rights.ts";
import type { Redactor } from "./secrets.ts";

/** The most that one result may put before the model. */
export const MAX_RESULT_CHARACTERS = 40_000;
const MAX_NAMED_PATHS = 20;

export interface ToolContext {
  readonly view: WorkspaceView;
  /** For landing this call's changes: with its id, a call that is made again changes nothing twice. */
  readonly receipt: { readonly id: string; readonly reason: string };
  readonly signal: AbortSignal;
  /** The run's sandbox, started on first use. */
  readonly machine: () => Promise<Machine>;
  /** Added to the environment of each command. */
  readonly variables?: Readonly<Record<string, string>>;
  /** Shows output to the person while the call is still running. */
  readonly onOutput: (text: string) => void;
  readonly host: AgentHost;
  readonly mode: Mode;
  readonly rights: CallRights;
  readonly redactor: Redactor;
  /**
   * Await it before an effect that the ledger cannot hold, such as a request.
   * After a crash, the call is not repeated.
   */
  readonly goingOutside: () => Promise<void>;
}

export type ToolOutcome = Omit<Result, "type" | "call" | "isError"> & { readonly isError?: boolean };

export interface Tool<Schema extends z.ZodType = z.ZodType> {
  readonly name: string;
  readonly description: string;
  readonly schema: Schema;
  /** JSON Schema to show the model in place of `schema`'s own. */
  readonly parameters?: Readonly<Record<string, unknown>>;
  /** It never changes anything. */
  readonly isReadOnly?: boolean;
  /** What it throws goes back to the model, so the message should say what to try next. */
  execute(input: z.output<Schema>, context: ToolContext): Promise<ToolOutcome>;
}

/** Only there to infer `execute`'s input from the schema. */
export const defineTool = <Schema extends z.ZodType>(tool: Tool<Schema>): Tool => tool;

export async function cutToFit(text: string, { cut }: Redactor): Promise<string> {
  const over = text.length - MAX_RESULT_CHARACTERS;
  return over > 0 ? `${await cut(text, 0, MAX_RESULT_CHARACTERS)}\n[${over} more characters were cut.]` : text;
}

export function named(paths: readonly string[]): string {
  const more = paths.length - MAX_NAMED_PATHS;
  return paths.slice(0, MAX_NAMED_PATHS).join(", ") + (more > 0 ? ` and ${more} more` : "");
}

/** Tells the model what became of its changes. `done` is what to say when they simply went through. */
export function landed(landing: Landing, done: string): ToolOutcome {
  const lines = [done];
  // The losing side of a conflict is kept as a proposal, but it is for the model to try again.
  const isError = landing.outcome === "refused" || (landing.outcome === "proposed" && landing.why === "conflict");
  if (isError) lines[0] = `Refused: ${landing.message}`;
  else if (landing.outcome === "proposed" && landing.why !== "review") {
    lines[0] = `The change has not been applied: it waits for the person. ${landing.message}`;
  }
  if (landing.outcome === "committed" && landing.merged.length > 0) {
    lines.push(`Merged with someone else's edits, so read again before rewriting: ${landing.merged.join(", ")}.`);
  }
  return { text: lines.filter(Boolean).join("\n"), isError, landing };
}
