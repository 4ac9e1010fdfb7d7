// The person's messages, the model's words, and how a turn ended.

import { ChevronRight, Pencil, RotateCw } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { End, Task } from "../../worker/agent/journal.ts";
import type { Settings } from "../../worker/app/settings.ts";
import { engine } from "../engine.ts";
import Markdown from "../markdown/markdown.tsx";
import { CopyButton } from "../parts/copy-button.tsx";
import { IconButton } from "../parts/icon-button.tsx";
import { Problem } from "../parts/problem.tsx";
import { words } from "../parts/strings.ts";
import { attempt } from "../parts/toasts.tsx";
import { QuestionCard } from "../review/questions.tsx";
import { showSettings } from "../settings/section.ts";
import { PickedFile, SentFile } from "./attachments.tsx";
import { isSendKey } from "./composer.tsx";
import { useFold } from "./folds.ts";
import { t } from "./message-strings.ts";
import { deliver, discard, type Outgoing } from "./outbox.ts";

function focusEnd(field: HTMLTextAreaElement | null): void {
  field?.focus();
  field?.setSelectionRange(field.value.length, field.value.length);
}

function Rewording({
  text,
  onSend,
  onClose,
}: {
  readonly text: string;
  readonly onSend: (text: string) => Promise<void>;
  readonly onClose: () => void;
}): ReactNode {
  const [typed, setTyped] = useState(text);
  const send = (): unknown => typed.trim() && attempt(() => onSend(typed.trim()).then(onClose));
  return (
    <div className="composer rewording">
      <textarea
        ref={focusEnd}
        aria-label={t.edit}
        rows={Math.min(10, typed.split("\n").length + 1)}
        value={typed}
        onChange={({ target }) => setTyped(target.value)}
        onKeyDown={(event) => {
          if (event.key === "Escape") onClose();
          if (!isSendKey(event)) return;
          event.preventDefault();
          send();
        }}
      />
      <div className="row">
        <small className="muted">{t.resendAbout}</small>
        <button type="button" className="button quiet" onClick={onClose}>
          {words.cancel}
        </button>
        <button type="button" className="button primary" onClick={send}>
          {t.resend}
        </button>
      </div>
    </div>
  );
}

export function TaskMessage({
  run,
  index,
  task: { text, attachments = [] },
}: {
  readonly run: string;
  readonly index: number;
  readonly task: Task;
}): ReactNode {
  const [isEditing, setIsEditing] = useState(false);
  if (isEditing)
    return (
      <Rewording
        text={text}
        onSend={(typed) => engine.runs.resend(run, index, typed)}
        onClose={() => setIsEditing(false)}
      />
    );
  return (
    <div className="own">
      <div className="attachments" hidden={attachments.length === 0}>
        {attachments.map((attachment) => (
          <SentFile key={attachment.name + attachment.digest} attachment={attachment} />
        ))}
      </div>
      <div className="row">
        <IconButton className="on-hover" icon={Pencil} label={t.edit} onClick={() => setIsEditing(true)} />
        <p className="bubble verbatim">{text}</p>
      </div>
    </div>
  );
}

export function Pending({ text, note }: { readonly text: string; readonly note: string }): ReactNode {
  return (
    <div className="own">
      <p className="bubble verbatim">{text}</p>
      <small className="muted">{note}</small>
    </div>
  );
}

function ModelsButton({ code }: { readonly code?: string }): ReactNode {
  return (
    (code === "model-key" || code === "model-refused") && (
      <button type="button" className="button" onClick={() => showSettings("models")}>
        {t.openModels}
      </button>
    )
  );
}

export function Unsent({ message }: { readonly message: Outgoing }): ReactNode {
  const { text, files, lost, isSending, failure } = message;
  return (
    <>
      <div className="attachments" hidden={files.length === 0}>
        {files.map((file) => (
          <PickedFile key={`${file.name} ${file.size} ${file.lastModified}`} file={file} />
        ))}
      </div>
      <Pending text={text} note={isSending ? t.sending : lost ? t.lostFiles(lost) : t.notSent} />
      {failure !== undefined && <Problem error={failure} />}
      {!isSending && (
        <div className="row actions">
          <button type="button" className="button primary" onClick={() => deliver(message)}>
            {t.retry}
          </button>
          <ModelsButton code={Object(failure).code} />
          <button type="button" className="button quiet" onClick={() => discard(message)}>
            {t.discard}
          </button>
        </div>
      )}
    </>
  );
}

interface WordsProps {
  readonly id: string;
  readonly text?: string;
  readonly reasoning?: string;
  /** Only reasoning has come so far. */
  readonly isThinking?: boolean;
  readonly shows: Settings["reasoning"];
}

export function Words({ id, text, reasoning, isThinking = false, shows }: WordsProps): ReactNode {
  const [isOpen, toggle] = useFold(id, shows === "open" || isThinking);
  return (
    <>
      {reasoning?.trim() && shows !== "hidden" && (
        <div className="reasoning muted">
          <button type="button" className="row" aria-expanded={isOpen} onClick={toggle}>
            {isThinking ? t.thinking : t.reasoning}
            <ChevronRight className="fold" />
          </button>
          {isOpen && <p className="verbatim">{reasoning.trim()}</p>}
        </div>
      )}
      {text && <Markdown text={text} />}
    </>
  );
}

export function GoOn({ run, label = t.goOn }: { readonly run: string; readonly label?: string }): ReactNode {
  return (
    <button type="button" className="button" onClick={() => attempt(() => engine.runs.send(run))}>
      {label}
    </button>
  );
}

/** What a turn came to. */
export interface TurnFacts {
  /** Its task's place in the journal. */
  readonly taskIndex: number;
  readonly model: string;
  readonly answer: string;
  readonly tokens: number;
}

interface EndingProps {
  readonly run: string;
  readonly end: End;
  readonly turn: TurnFacts;
  /** Nothing has followed it. */
  readonly isLast: boolean;
}

export function Ending({ run, end, turn: { taskIndex, model, answer, tokens }, isLast }: EndingProps): ReactNode {
  const { outcome, question, message, handoff, code } = end;
  if (question)
    return isLast ? <QuestionCard run={run} question={question} /> : <p className="verbatim">{question.text}</p>;
  return (
    <>
      {outcome === "failed" && <Problem error={end} />}
      {outcome === "stopped" && <p className="muted">{t.stopped}</p>}
      {outcome === "limit" && <Markdown text={[t.limit, message, handoff].filter(Boolean).join("\n\n")} />}
      <div className="row actions">
        {isLast && outcome !== "done" && <GoOn run={run} label={outcome === "failed" ? t.retry : t.goOn} />}
        {isLast && <ModelsButton code={code} />}
        {answer && <CopyButton text={answer} />}
        {isLast && outcome !== "failed" && (
          <IconButton
            icon={RotateCw}
            label={t.answerAgain}
            onClick={() => attempt(() => engine.runs.resend(run, taskIndex))}
          />
        )}
        <small className="grow muted">{tokens > 0 ? `${model} · ${t.tokens(tokens)}` : model}</small>
      </div>
    </>
  );
}
