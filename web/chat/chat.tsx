// The chat pane: one conversation at a time, or the list of them.

import "./chat.css";
import { ChevronDown, Download, HistoryIcon, Pencil, Plus, Shield, Sparkles, SquarePen, Trash2 } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import { newRunId, type RunSummary } from "../../worker/agent/journal.ts";
import { isAssistant } from "../../worker/agent/models/providers.ts";
import type { Choices } from "../../worker/app/conversations.ts";
import { engine, workspace } from "../engine.ts";
import { handOver } from "../files/transfers.ts";
import { showHistory } from "../history/filter.ts";
import { useAnswer, useStore } from "../hooks.ts";
import { askText, confirm } from "../parts/dialogs.tsx";
import { Empty, Loading } from "../parts/empty.tsx";
import { IconButton } from "../parts/icon-button.tsx";
import { lazy } from "../parts/lazy.tsx";
import { type Action, MenuButton } from "../parts/menus.tsx";
import { words } from "../parts/strings.ts";
import { attempt } from "../parts/toasts.tsx";
import { showSettings } from "../settings/section.ts";
import { useSettings } from "../settings/use-settings.ts";
import { useCommands } from "../shell/commands.ts";
import { changeView, view } from "../shell/view.ts";
import { SAMPLE } from "../start/address.ts";
import { addModelFor, ChoiceButtons } from "./choices.tsx";
import { Composer } from "./composer.tsx";
import { changesConversations, useConversation } from "./conversation.ts";
import { outbox, post } from "./outbox.ts";
import { isListing, listConversations, showConversation } from "./requests.ts";
import { t } from "./strings.ts";

const Thread = lazy(() => import("./thread.tsx"));
const ConversationList = lazy(() => import("./conversation-list.tsx"));

/** The assistant knows these in English only. */
const ASSISTANT_TASKS = ["Run the tests", 'Find "TODO"'];
const SAMPLE_TASKS = ["Run the tests", "Fill column Total in budget.xlsx", 'Replace "Ben" with "Benedict"'];

function Beginning({ run, choices }: { readonly run: string; readonly choices: Choices }): ReactNode {
  const hasModel = !isAssistant(choices.model);
  const keyless = workspace.id === SAMPLE ? SAMPLE_TASKS : ASSISTANT_TASKS;
  return (
    <div className="scroll column">
      <Empty icon={Sparkles} title={t.whatToDo} about={hasModel ? t.aboutModel : t.aboutAssistant}>
        {(hasModel ? [t.mendTests, t.explain] : keyless).map((task) => (
          <button key={task} type="button" className="button" onClick={() => post(run, task)}>
            {task}
          </button>
        ))}
        {!hasModel && (
          <button type="button" className="button quiet" onClick={() => attempt(() => addModelFor(run, choices))}>
            <Plus />
            {t.addModel}
          </button>
        )}
      </Empty>
    </div>
  );
}

function Conversation({ run }: { readonly run: string }): ReactNode {
  const conversation = useConversation(run);
  const settings = useSettings();
  const choices = useAnswer(
    () => engine.runs.choices(run),
    run,
    ({ type }) => type === "conversations" || type === "settings",
  );
  const unsent = useStore(outbox).filter((message) => message.run === run);
  const isReady = conversation && settings && choices;
  const isEmpty = conversation?.journal.length === 0 && !conversation.live && unsent.length === 0;
  return (
    <>
      {!isReady && <Loading />}
      {isReady && isEmpty && <Beginning run={run} choices={choices} />}
      {isReady && !isEmpty && <Thread run={run} conversation={conversation} unsent={unsent} settings={settings} />}
      <Composer run={run} isWorking={conversation?.live !== undefined}>
        {isReady && <ChoiceButtons run={run} choices={choices} settings={settings} />}
      </Composer>
    </>
  );
}

function actionsOn({ id, title }: RunSummary): Action[] {
  const remove = async (): Promise<void> => {
    if (!(await confirm(t.deleteNamed(title), t.deleteAbout, words.delete))) return;
    await engine.runs.remove(id);
    showConversation(newRunId());
  };
  const question = { title: t.rename, label: t.title, action: words.rename, initial: title };
  return [
    { label: t.rename, icon: Pencil, run: () => askText(question, (typed) => engine.runs.rename(id, typed)) },
    { label: t.changes, icon: HistoryIcon, run: () => showHistory({ run: id }) },
    { label: t.permissions, icon: Shield, run: () => showSettings("permissions") },
    {
      label: t.export,
      icon: Download,
      run: async () => handOver(`${id}.md`, await engine.runs.export(id), "text/markdown"),
    },
    { label: t.delete, icon: Trash2, isDanger: true, run: remove },
  ];
}

export function Chat(): ReactNode {
  const { conversation: run } = useStore(view);
  const runs = useAnswer(() => engine.runs.list(), "", changesConversations);
  const showsList = useStore(isListing);
  useEffect(() => void (runs && !run && changeView({ conversation: runs[0]?.id ?? newRunId() })), [runs, run]);
  const current = runs?.find(({ id }) => id === run);
  useCommands(() => (current ? actionsOn(current) : []));
  if (!run) return <Loading />;

  return (
    <>
      <header className="bar chat-bar">
        <button
          type="button"
          className="link-row"
          title={t.conversations}
          aria-expanded={showsList}
          onClick={() => (showsList ? showConversation(run) : listConversations())}
        >
          <span className="grow">{current?.title ?? t.newConversation}</span>
          <ChevronDown />
        </button>
        {workspace.hub?.kind === "room" && (
          <span className="tag" title={t.privateAbout}>
            {t.private}
          </span>
        )}
        {current && <MenuButton label={t.conversationActions} actions={() => [actionsOn(current)]} />}
        <IconButton icon={SquarePen} label={t.newConversation} onClick={() => showConversation(newRunId())} />
      </header>
      {showsList && <ConversationList current={run} onChoose={showConversation} />}
      <div className="column" hidden={showsList}>
        <Conversation key={run} run={run} />
      </div>
    </>
  );
}
