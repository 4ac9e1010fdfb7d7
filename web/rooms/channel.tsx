// A room's public channel: everyone's messages, with the work of each agent that was summoned.

import "../chat/chat.css";
import { ArrowUp, MessagesSquare, Sparkles } from "lucide-react";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { CHANNEL, type ChannelMessage } from "../../worker/sync/api.ts";
import { isSendKey } from "../chat/composer.tsx";
import { useConversation } from "../chat/conversation.ts";
import { Transcript } from "../chat/thread.tsx";
import { engine, workspace } from "../engine.ts";
import Markdown from "../markdown/markdown.tsx";
import { Empty, Loading } from "../parts/empty.tsx";
import { When } from "../parts/formats.tsx";
import { IconButton } from "../parts/icon-button.tsx";
import { attempt } from "../parts/toasts.tsx";
import { useSettings } from "../settings/use-settings.ts";
import { recall, remember } from "../store.ts";
import { Avatar } from "./avatar.tsx";
import { askRoom, hasUnread, useRoomAnswer } from "./live.ts";
import { muteAction } from "./mute.ts";
import { t } from "./strings.ts";

/** Older runs are read only when someone asks. */
const OPEN_RUNS = 5;

interface Page {
  readonly from: number;
  readonly messages: readonly ChannelMessage[];
}

function AgentWork({ run }: { readonly run: string }): ReactNode {
  const conversation = useConversation(run);
  const settings = useSettings();
  return (
    <article className="said">
      <span className="avatar agent" aria-hidden>
        <Sparkles />
      </span>
      <div>
        <header className="row">
          <b className="grow">{t.agent}</b>
          {conversation?.live && (
            <button type="button" className="button quiet" onClick={() => attempt(() => engine.runs.stop(run))}>
              {t.stop}
            </button>
          )}
        </header>
        {conversation && settings && <Transcript run={run} conversation={conversation} settings={settings} />}
      </div>
    </article>
  );
}

function Said({ message, work }: { readonly message: ChannelMessage; readonly work?: "open" | "folded" }): ReactNode {
  const { name, timeMs, text, run } = message;
  const [isAsked, setIsAsked] = useState(false);
  return (
    <>
      <article className="said">
        <Avatar name={name} />
        <div>
          <header className="row">
            <b>{name}</b>
            <small className="muted">
              <When time={new Date(timeMs).toISOString()} />
            </small>
          </header>
          <Markdown text={text} />
          {work === "folded" && !isAsked && (
            <button type="button" className="button quiet" onClick={() => setIsAsked(true)}>
              {t.showWork}
            </button>
          )}
        </div>
      </article>
      {run && work && (work === "open" || isAsked) && <AgentWork run={run} />}
    </>
  );
}

/** What is typed stays until the hub has it, and keeps its id, so that sending it again cannot post it twice. */
function Composer(): ReactNode {
  const key = `channel/${workspace.id}`;
  const [text, setText] = useState(recall(key) ?? "");
  const id = useRef("");
  const type = (typed: string): void => {
    id.current = "";
    setText(typed);
    remember(key, typed || undefined);
  };
  const send = async (): Promise<void> => {
    if (!text.trim()) return;
    id.current ||= crypto.randomUUID();
    const sent = id.current;
    await askRoom("POST channel", { id: sent, text });
    if (id.current === sent) type("");
  };
  return (
    <div className="composer">
      <textarea
        aria-label={t.toEveryone}
        placeholder={t.channelHint}
        rows={Math.min(8, text.split("\n").length)}
        value={text}
        onChange={({ target }) => type(target.value)}
        onKeyDown={(event) => {
          if (!isSendKey(event)) return;
          event.preventDefault();
          attempt(send);
        }}
      />
      <div className="row">
        <small className="grow muted">{t.everyoneReads}</small>
        <IconButton
          className="send"
          icon={ArrowUp}
          label={t.post}
          disabled={!text.trim()}
          onClick={() => attempt(send)}
        />
      </div>
    </div>
  );
}

export default function Channel({ isActive }: { readonly isActive: boolean }): ReactNode {
  const latest = useRoomAnswer<Page>("GET channel", "channel");
  const mute = muteAction(CHANNEL, useRoomAnswer<{ muted: string[] }>("GET notices", "notice")?.muted);
  /** By their place in the channel. */
  const [known, setKnown] = useState<ReadonlyMap<number, ChannelMessage>>(new Map());
  const add = ({ from, messages }: Page): void =>
    setKnown((before) => new Map([...before, ...messages.map((message, at) => [from + at, message] as const)]));
  useEffect(() => void (latest && add(latest)), [latest]);
  useEffect(() => void (isActive && hasUnread.set(false)), [isActive]);

  const all = [...known].sort(([a], [b]) => a - b);
  const before = all[0]?.[0] ?? 0;
  // A run's work is shown once, after the last message that it was given.
  const lastOfRuns = [...new Map(all.flatMap(([at, { run }]) => (run ? [[run, at] as const] : []))).values()];
  const workAt = (at: number): "open" | "folded" | undefined => {
    if (lastOfRuns.slice(-OPEN_RUNS).includes(at)) return "open";
    return lastOfRuns.includes(at) ? "folded" : undefined;
  };
  return (
    <div className="column channel">
      <div className="bar">
        <span className="grow muted">{t.channelAbout}</span>
        <IconButton icon={mute.icon} label={mute.label} onClick={() => attempt(mute.run)} />
      </div>
      <section className="scroll" aria-label={t.channelMessages} tabIndex={0}>
        {latest === undefined && <Loading />}
        {latest !== undefined && all.length === 0 && (
          <Empty icon={MessagesSquare} title={t.noMessages} about={latest ? t.noMessagesAbout : t.offlineAbout} />
        )}
        <div className="page" hidden={all.length === 0}>
          {before > 0 && (
            <button
              type="button"
              className="button quiet"
              onClick={() => attempt(() => askRoom<Page>("GET channel", { before }).then(add))}
            >
              {t.earlier}
            </button>
          )}
          {all.map(([at, message]) => (
            <Said key={at} message={message} work={workAt(at)} />
          ))}
        </div>
      </section>
      <Composer />
    </div>
  );
}
