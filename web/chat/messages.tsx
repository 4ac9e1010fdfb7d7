// A conversation's tasks, replies and tool calls, in the order that they happened.

import { Check, CircleAlert, LoaderCircle } from "lucide-react";
import { lazy, memo, type ReactNode, Suspense } from "react";
import { argumentsOf, type Entry, type Result, subjectOf, type ToolCall } from "../../worker/agent/journal.ts";
import type { Conversation } from "./conversation.ts";

const Markdown = lazy(() => import("./markdown.tsx"));

const VERBS = new Map(
  Object.entries({
    read_file: "Read",
    write_file: "Write",
    edit_file: "Edit",
    list_files: "List",
    search: "Search",
    run_command: "Run",
    ask_person: "Ask",
    update_plan: "Plan",
  }),
);

function Words({ text, reasoning }: { readonly text?: string; readonly reasoning?: string }): ReactNode {
  return (
    <>
      {reasoning && (
        <details className="reasoning muted">
          <summary>Reasoning</summary>
          {reasoning}
        </details>
      )}
      {text && (
        <div className="prose">
          <Suspense fallback={text}>
            <Markdown text={text} />
          </Suspense>
        </div>
      )}
    </>
  );
}

interface CardProps {
  readonly call: ToolCall;
  readonly result?: Result;
  readonly output?: string;
}

const Card = memo(({ call, result, output }: CardProps): ReactNode => {
  const { old_text: before, new_text: after, command } = argumentsOf(call) ?? {};
  const finished = result?.isError ? (
    <CircleAlert className="removed" aria-label="Failed" />
  ) : (
    <Check className="added" />
  );
  return (
    <details className="card" open={result ? result.isPlan : Boolean(output)}>
      <summary className="row">
        {result ? finished : <LoaderCircle className="spinning muted" />}
        <span>{VERBS.get(call.name) ?? call.name}</span>
        <code className="grow muted">{subjectOf(call)}</code>
      </summary>
      {typeof command === "string" && <pre className="muted">$ {command}</pre>}
      {typeof before === "string" && (
        <pre>
          <del>{before}</del>
          <ins>{String(after)}</ins>
        </pre>
      )}
      <pre>{result?.text ?? output}</pre>
    </details>
  );
});

const Message = memo(({ entry }: { readonly entry: Entry }): ReactNode => {
  if (entry.type === "task")
    return (
      <p className="task">
        {[entry.text, ...(entry.attachments ?? []).map(({ name }) => `Attached: ${name}`)].join("\n")}
      </p>
    );
  if (entry.type === "reply") return <Words text={entry.text} reasoning={entry.reasoning} />;
  if (entry.type === "summary")
    return <p className="muted small">From here the model has a summary of what is above.</p>;
  if (entry.type !== "end" || entry.outcome === "done") return null;
  if (entry.question) return <Words text={entry.question.text} />;
  return <p className={entry.outcome === "stopped" ? "muted" : "notice"}>{entry.message ?? "Stopped."}</p>;
});

export function Messages({ journal, live, isRunning }: Conversation & { readonly isRunning: boolean }): ReactNode {
  let unanswered: ToolCall[] = [];
  const shown = journal.map((entry, place) => {
    if (entry.type === "reply") unanswered = [...entry.calls];
    const call = entry.type === "result" && unanswered.shift();
    const key = `entry ${place}`;
    return call ? <Card key={key} call={call} result={entry} /> : <Message key={key} entry={entry} />;
  });
  const isSilent = isRunning && !live.call && !live.text;
  return (
    <>
      {shown}
      <Words text={live.text} reasoning={live.reasoning} />
      {live.call && <Card call={live.call} output={live.output} />}
      {(live.status || isSilent) && (
        <p className="row muted">
          <LoaderCircle className="spinning" />
          {live.status ?? "Thinking…"}
        </p>
      )}
    </>
  );
}
