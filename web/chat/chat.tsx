// The chat: one run at a time, the proposals that wait, and the composer.

import "./chat.css";
import { type ReactNode, useEffect, useState } from "react";
import { newRunId, type RunSummary } from "../../worker/agent/journal.ts";
import type { Settings } from "../../worker/app/engine.ts";
import type { ShownProposal } from "../../worker/workspace/review.ts";
import { useEngine, useEvents } from "../engine.ts";
import { report } from "../parts/toasts.tsx";
import { Composer } from "./composer.tsx";
import { useConversation } from "./conversation.ts";
import { ConversationBar } from "./conversation-bar.tsx";
import { Messages } from "./messages.tsx";
import { ModelDialog } from "./model-dialog.tsx";
import { Proposal } from "./proposal.tsx";
import { maySendTo, readAttached } from "./sending.ts";

const WELCOME = {
  model: {
    about: "It reads and edits these files, and runs commands in the sandbox. Whatever it changes can be undone.",
    suggestions: ["Run the tests, and mend what fails"],
  },
  assistant: {
    about:
      "Until you choose a model, a built-in assistant answers. It is not a language model: it runs commands, finds and replaces.",
    suggestions: ["Run the tests", 'Replace "Ben" with "Benedict"'],
  },
};

interface ThreadProps {
  readonly run: string;
  readonly isRunning: boolean;
  readonly hasModel: boolean;
  readonly proposals: readonly ShownProposal[];
  readonly onSend: (task?: string) => void;
}

function Thread({ run, isRunning, hasModel, proposals, onSend }: ThreadProps): ReactNode {
  const conversation = useConversation(run);
  if (!conversation) return <div className="scroll" />;
  const last = conversation.journal.at(-1);
  // A run's own proposal grows while it works, so it is offered once the run has ended.
  const waiting = proposals.filter((proposal) => !isRunning || proposal.run !== run);
  if (!last && waiting.length === 0 && !isRunning) {
    const { about, suggestions } = WELCOME[hasModel ? "model" : "assistant"];
    return (
      <div className="scroll empty">
        <h2>What should the agent do?</h2>
        <p>{about}</p>
        {suggestions.map((task) => (
          <button key={task} type="button" className="button" onClick={() => onSend(task)}>
            {task}
          </button>
        ))}
      </div>
    );
  }
  const isUnfinished =
    last && !isRunning && (last.type !== "end" || (last.outcome !== "done" && last.outcome !== "asked"));
  const options = last?.type === "end" && !isRunning ? new Set(last.question?.options) : [];
  return (
    <div className="scroll thread">
      <div role="log" aria-busy={isRunning}>
        <Messages {...conversation} isRunning={isRunning} />
        {[...options].map((option) => (
          <button key={option} type="button" className="button" onClick={() => onSend(option)}>
            {option}
          </button>
        ))}
        {isUnfinished && (
          <button type="button" className="button" onClick={() => onSend()}>
            Continue
          </button>
        )}
        {waiting.map((proposal) => (
          <Proposal key={proposal.id} proposal={proposal} />
        ))}
      </div>
    </div>
  );
}

export function Chat({ proposals }: { readonly proposals: readonly ShownProposal[] }): ReactNode {
  const engine = useEngine();
  const [runs, setRuns] = useState<readonly RunSummary[]>([]);
  const [run, setRun] = useState<string>();
  const [settings, setSettings] = useState<Settings>();
  const [draft, setDraft] = useState("");
  const [files, setFiles] = useState<readonly File[]>([]);
  const [isRunning, setIsRunning] = useState(false);
  const [isChoosing, setIsChoosing] = useState(false);

  useEffect(() => {
    engine.settings.read().then(setSettings, report);
    engine.runs.list().then((listed) => {
      setRuns(listed);
      setRun(listed[0]?.id ?? newRunId());
    }, report);
  }, [engine]);
  useEvents((message) => {
    const isTask = message.type === "run" && message.event.type === "entry" && message.event.entry.type === "task";
    if (isTask) engine.runs.list().then(setRuns, report);
  });
  if (!run || !settings) return null;

  const save = async (next: Settings): Promise<void> => {
    await engine.settings.write(next);
    setSettings(next);
  };
  const send = async (task?: string): Promise<void> => {
    if (!isRunning && !maySendTo(settings.model, await engine.runs.journal(run))) return;
    const attached = task === undefined || isRunning ? [] : files;
    setDraft((typed) => (typed.trim() === task ? "" : typed));
    if (attached.length > 0) setFiles([]);
    setIsRunning(true);
    try {
      await engine.runs.send(run, task, await Promise.all(attached.map(readAttached)));
    } catch (error) {
      report(error);
      // The run never began, so the words go back to where they were typed.
      setDraft((typed) => typed || (task ?? ""));
      if (attached.length > 0) setFiles(attached);
    }
    setIsRunning(false);
  };

  return (
    <>
      {runs.length > 0 && (
        <ConversationBar
          runs={runs}
          run={run}
          isRunning={isRunning}
          onChoose={setRun}
          onChanged={() => engine.runs.list().then(setRuns, report)}
        />
      )}
      <Thread
        key={run}
        run={run}
        isRunning={isRunning}
        hasModel={settings.model !== undefined}
        proposals={proposals}
        onSend={send}
      />
      <Composer
        draft={draft}
        files={files}
        onFiles={setFiles}
        settings={settings}
        isRunning={isRunning}
        onDraft={setDraft}
        onSend={() => send(draft.trim())}
        onStop={() => engine.runs.stop(run)}
        onMode={(mode) => save({ ...settings, mode }).catch(report)}
        onChooseModel={() => setIsChoosing(true)}
      />
      {isChoosing && <ModelDialog settings={settings} onSave={save} onClose={() => setIsChoosing(false)} />}
    </>
  );
}
