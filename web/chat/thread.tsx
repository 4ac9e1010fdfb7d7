// A conversation in the order that it happened. Only the rows in sight are rendered, and it follows its end.

import { useVirtualizer } from "@tanstack/react-virtual";
import { ArrowDown } from "lucide-react";
import { memo, type ReactNode, useEffect, useLayoutEffect, useMemo, useRef, useState } from "react";
import type { Entry, ToolCall } from "../../worker/agent/journal.ts";
import type { Live } from "../../worker/app/live.ts";
import type { Settings } from "../../worker/app/settings.ts";
import { engine } from "../engine.ts";
import { useAnswer } from "../hooks.ts";
import { language } from "../language.ts";
import { Spinner } from "../parts/empty.tsx";
import { nameOfAuthor } from "../parts/formats.tsx";
import { IconButton } from "../parts/icon-button.tsx";
import { Proposal } from "../review/proposal.tsx";
import { GrantCard } from "../review/questions.tsx";
import type { Conversation } from "./conversation.ts";
import { t } from "./message-strings.ts";
import { Ending, GoOn, Pending, TaskMessage, type TurnFacts, Unsent, Words } from "./messages.tsx";
import type { Outgoing } from "./outbox.ts";
import { t as chat } from "./strings.ts";
import { ToolCard } from "./tool-card.tsx";

const USUAL_ROW_PIXELS = 64;
const NEAR_END_PIXELS = 60;

interface Row {
  readonly index: number;
  readonly entry: Entry;
  /** The one that a result answers. */
  readonly call?: ToolCall;
  readonly turn?: TurnFacts;
  /** Only its reasoning has come so far. */
  readonly isThinking?: boolean;
}

function rowsOf(journal: readonly Entry[]): Row[] {
  const rows: Row[] = [];
  let unanswered: ToolCall[] = [];
  let turn: TurnFacts = { taskIndex: 0, model: "", answer: "", tokens: 0 };
  journal.forEach((entry, index) => {
    if (entry.type === "task") turn = { ...turn, taskIndex: index, answer: "", tokens: 0 };
    if ("model" in entry) turn = { ...turn, model: nameOfAuthor({ kind: "agent", name: entry.model.model }) };
    if (entry.type === "reply") {
      unanswered = [...entry.calls];
      turn = { ...turn, answer: entry.text, tokens: turn.tokens + entry.usage.inputTokens + entry.usage.outputTokens };
    }
    const call = entry.type === "result" ? unanswered.shift() : undefined;
    const isSilent =
      entry.type === "settings" ||
      entry.type === "note" ||
      (entry.type === "reply" && !entry.text && !entry.reasoning) ||
      (entry.type === "result" && entry.question);
    if (!isSilent) rows.push({ index, entry, call, turn: entry.type === "end" ? turn : undefined });
  });
  return rows;
}

/** It takes the place that it will have in the journal, so a long reply is not drawn all over again when it ends. */
function arrivingRow(index: number, { text = "", reasoning }: Live = {}): Row | undefined {
  if (!text && !reasoning) return undefined;
  const usage = { inputTokens: 0, outputTokens: 0 };
  return { index, entry: { type: "reply", text, reasoning, calls: [], isCut: false, usage }, isThinking: !text };
}

interface RowProps extends Row {
  readonly run: string;
  readonly settings: Settings;
  readonly isLast: boolean;
}

const Message = memo(({ run, index, entry, call, turn, isThinking, settings, isLast }: RowProps): ReactNode => {
  const id = `${run}/${index}`;
  if (entry.type === "task") return <TaskMessage run={run} index={index} task={entry} />;
  if (entry.type === "reply")
    return (
      <Words id={id} text={entry.text} reasoning={entry.reasoning} isThinking={isThinking} shows={settings.reasoning} />
    );
  if (entry.type === "result")
    return (
      <ToolCard id={id} call={call ?? { ...entry.call, arguments: "" }} result={entry} shows={settings.toolCards} />
    );
  if (entry.type === "end") return turn && <Ending run={run} end={entry} turn={turn} isLast={isLast} />;
  return <p className="muted small">{t.summary}</p>;
});

function Working({
  run,
  id,
  live,
  settings,
}: {
  readonly run: string;
  readonly id: string;
  readonly live: Live;
  readonly settings: Settings;
}): ReactNode {
  const { text, reasoning, call, output, retrying, progress, request, queued = [] } = live;
  const isQuiet = !text && !call && !request && (!reasoning || settings.reasoning === "hidden");
  return (
    <>
      {call && <ToolCard id={id} call={call} output={output} shows={settings.toolCards} />}
      {request && <GrantCard run={run} request={request} />}
      {(isQuiet || progress) && (
        <p className="row muted">
          <Spinner />
          {retrying ? t.retrying : t.working}
          <small className="grow">{retrying ?? progress}</small>
        </p>
      )}
      {queued.length > 0 && <Pending text={queued.join("\n\n")} note={t.queued} />}
    </>
  );
}

interface Props {
  readonly run: string;
  readonly conversation: Conversation;
  readonly unsent: readonly Outgoing[];
  readonly settings: Settings;
}

/** What follows the journal: the step under way, and the changes that wait. */
function Standing({ run, conversation: { journal, live }, settings }: Omit<Props, "unsent">): ReactNode {
  const last = journal.at(-1);
  const proposals = useAnswer(
    () => engine.review.list(run),
    run,
    ({ type }) => type === "changed" || type === "conversations",
  );
  return (
    <>
      {live && <Working run={run} id={`${run}/${journal.length}`} live={live} settings={settings} />}
      {!live && last && last.type !== "end" && (
        <p className="row actions muted">
          <GoOn run={run} /> {t.interrupted}
        </p>
      )}
      {proposals?.map((proposal) => (
        <Proposal key={proposal.id} proposal={proposal} isInChat />
      ))}
    </>
  );
}

/** The agent's side of a conversation, for a page that shows the people's side and does its own scrolling. */
export function Transcript(props: Omit<Props, "unsent">): ReactNode {
  const { journal, live } = props.conversation;
  const rows = [...rowsOf(journal), arrivingRow(journal.length, live) ?? []]
    .flat()
    .filter(({ entry }) => entry.type !== "task");
  return (
    <>
      {rows.map((row) => (
        <Message
          key={row.index}
          {...row}
          run={props.run}
          settings={props.settings}
          isLast={!live && row.index === journal.length - 1}
        />
      ))}
      <Standing {...props} />
    </>
  );
}

export default function Thread({ run, conversation: { journal, live }, unsent, settings }: Props): ReactNode {
  const scroller = useRef<HTMLDivElement>(null);
  const content = useRef<HTMLDivElement>(null);
  const follows = useRef({ isOn: true, top: 0 });
  const [isAtEnd, setIsAtEnd] = useState(true);
  const rows = useMemo(() => rowsOf(journal), [journal]);
  const arriving = arrivingRow(journal.length, live);
  const list = useVirtualizer({
    count: rows.length + (arriving ? 1 : 0),
    getScrollElement: () => scroller.current,
    estimateSize: () => USUAL_ROW_PIXELS,
    initialOffset: rows.length * USUAL_ROW_PIXELS,
    overscan: 6,
  });

  const toEnd = (): void => {
    follows.current.isOn = true;
    scroller.current?.scrollTo({ top: scroller.current.scrollHeight });
  };
  useLayoutEffect(() => {
    const watcher = new ResizeObserver(() => follows.current.isOn && toEnd());
    for (const element of [content.current, scroller.current]) watcher.observe(element as HTMLElement);
    return () => watcher.disconnect();
  }, []);
  useEffect(() => void (unsent.length > 0 && toEnd()), [unsent.length]);
  const onScroll = (): void => {
    const { scrollTop: top, scrollHeight, clientHeight } = scroller.current as HTMLElement;
    const isNear = scrollHeight - top - clientHeight < NEAR_END_PIXELS;
    // Only scrolling up lets go of the end. The text growing under it does not.
    follows.current = { top, isOn: isNear || (follows.current.isOn && top >= follows.current.top) };
    setIsAtEnd(follows.current.isOn);
  };

  const shown = list.getVirtualItems();
  const last = journal.at(-1);
  const isEchoed = ({ isSending, text }: Outgoing): boolean =>
    Boolean(isSending && last?.type === "task" && last.text === text);
  return (
    <div className="column thread">
      <section
        ref={scroller}
        className="scroll"
        aria-label={chat.messages}
        aria-busy={live !== undefined}
        tabIndex={0}
        onScroll={onScroll}
      >
        <div ref={content}>
          <div style={{ minHeight: list.getTotalSize(), paddingTop: shown[0]?.start }}>
            {shown.map(({ index }) => {
              const row = rows[index] ?? (arriving as Row);
              return (
                <div key={index} ref={list.measureElement} data-index={index} className="message">
                  <Message
                    key={language.get()}
                    {...row}
                    run={run}
                    settings={settings}
                    isLast={!live && row.index === journal.length - 1}
                  />
                </div>
              );
            })}
          </div>
          <div className="message thread-end">
            {unsent.map((message) => !isEchoed(message) && <Unsent key={message.id} message={message} />)}
            <Standing run={run} conversation={{ journal, live }} settings={settings} />
          </div>
        </div>
      </section>
      {!isAtEnd && <IconButton className="to-latest" icon={ArrowDown} label={chat.toLatest} onClick={toEnd} />}
      <p className="unseen" role="status">
        {live ? t.working : last?.type === "end" && chat.hasFinished}
      </p>
    </div>
  );
}
