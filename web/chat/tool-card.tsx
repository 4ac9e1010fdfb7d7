// One call of a tool: what was asked, its output as it comes, and the diff of what it changed.

import { Check, ChevronRight, CircleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { argumentsOf, changedIn, type Result, subjectOf, type ToolCall } from "../../worker/agent/journal.ts";
import type { Settings } from "../../worker/app/settings.ts";
import type { DiffLine } from "../../worker/workspace/preview.ts";
import { engine } from "../engine.ts";
import { never, useAnswer } from "../hooks.ts";
import { Spinner } from "../parts/empty.tsx";
import { DiffView } from "../review/diff-view.tsx";
import { Lines } from "../review/lines.tsx";
import { useFold } from "./folds.ts";
import { t, verbs } from "./message-strings.ts";

const MAX_DIFF_LINES = 200;
const MAX_NAMED_PATHS = 8;
const CONTEXT_LINES = 2;
// biome-ignore lint/suspicious/noControlCharactersInRegex: these are a terminal's colours and movements.
const ESCAPES = /\x1b\[[\d;?]*[a-zA-Z]/g;

/** The call's own words make the diff, so it is there whether or not the change has landed. */
function diffOf(call: ToolCall): DiffLine[] | undefined {
  const { old_text, new_text, content, cells } = argumentsOf(call) ?? {};
  if (call.name === "write_cells" && Array.isArray(cells))
    return cells
      .map(Object)
      .map(({ cell, value }) => ({ sign: value === null ? "-" : "+", text: `${cell}  ${value ?? ""}` }));
  const written = call.name === "edit_file" ? new_text : call.name === "write_file" ? content : undefined;
  if (typeof written !== "string") return undefined;
  const [before = [], after = []] = [String(old_text ?? ""), written].map((text) =>
    text ? text.replace(/\r?\n$/, "").split(/\r?\n/) : [],
  );
  const most = Math.min(before.length, after.length);
  let start = 0;
  let end = 0;
  while (start < most && before[start] === after[start]) start++;
  while (end < most - start && before.at(-1 - end) === after.at(-1 - end)) end++;
  const signed = (sign: DiffLine["sign"], lines: readonly string[]): DiffLine[] =>
    lines.map((text) => ({ sign, text }));
  return [
    ...signed(" ", before.slice(0, start).slice(-CONTEXT_LINES)),
    ...signed("-", before.slice(start, before.length - end)),
    ...signed("+", after.slice(start, after.length - end)),
    ...signed(" ", before.slice(before.length - end).slice(0, CONTEXT_LINES)),
  ];
}

function Committed({ commit }: { readonly commit: string }): ReactNode {
  const diff = useAnswer(() => engine.history.diff(commit), commit, never);
  return diff && <DiffView diff={diff} />;
}

interface Props {
  /** Names it among the conversation's cards. */
  readonly id: string;
  readonly call: ToolCall;
  /** Absent while it runs. */
  readonly result?: Result;
  readonly output?: string;
  readonly shows: Settings["toolCards"];
}

function Body({ call, result, output }: Omit<Props, "id" | "shows">): ReactNode {
  const diff = result?.isError ? undefined : diffOf(call);
  const { command } = argumentsOf(call) ?? {};
  const changed = result ? changedIn([result]) : [];
  const text = (result?.text ?? output)?.replace(ESCAPES, "");
  if (diff) {
    return (
      <div className="tool-body">
        <Lines lines={diff.slice(0, MAX_DIFF_LINES)} />
        {diff.length > MAX_DIFF_LINES && <p className="hunk-bar">…</p>}
      </div>
    );
  }
  const asked = typeof command === "string" ? `$ ${command}` : !subjectOf(call) && !result?.isPlan && call.arguments;
  return (
    <div className="tool-body">
      {asked && <pre className="muted">{asked}</pre>}
      {text && (
        <div className="tool-output" data-from-end={typeof command === "string"} tabIndex={0}>
          <pre>{text}</pre>
        </div>
      )}
      {result?.landing?.outcome === "committed" ? (
        <Committed commit={result.landing.commit} />
      ) : (
        changed.length > 0 && (
          <p className="hunk-bar">
            {t.changed(changed.slice(0, MAX_NAMED_PATHS).join(", ") + (changed.length > MAX_NAMED_PATHS ? "…" : ""))}
          </p>
        )
      )}
    </div>
  );
}

export function ToolCard({ id, call, result, output, shows }: Props): ReactNode {
  const isTelling = result ? result.isPlan || changedIn([result]).length > 0 : Boolean(output);
  const [isOpen, toggle] = useFold(id, shows === "open" || (shows === "changes" && isTelling));
  let state = <Spinner />;
  if (result) state = result.isError ? <CircleAlert className="removed" /> : <Check className="added" />;
  return (
    <div className="tool">
      <button type="button" className="row" aria-expanded={isOpen} onClick={toggle}>
        {state}
        <b>{Object.hasOwn(verbs, call.name) ? verbs[call.name as keyof typeof verbs] : call.name}</b>
        <code className="grow muted">{subjectOf(call).slice(0, 200)}</code>
        {(!result || result.isError) && <span className="unseen">{result ? t.failed : t.running}</span>}
        <ChevronRight className="muted fold" />
      </button>
      {isOpen && <Body call={call} result={result} output={output} />}
    </div>
  );
}
