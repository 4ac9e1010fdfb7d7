// Source control: the branch and its remote, the next commit, and what has changed.

import "./git.css";
import { ArrowDown, ArrowUp, ChevronDown, GitBranch } from "lucide-react";
import { type ReactNode, useEffect, useReducer, useState } from "react";
import type { Merged } from "../../worker/git/merge.ts";
import type { GitStatus } from "../../worker/git/status.ts";
import { engine } from "../engine.ts";
import { useAnswer, useStore } from "../hooks.ts";
import { askText } from "../parts/dialogs.tsx";
import { Empty, Loading, Spinner } from "../parts/empty.tsx";
import { type Actions, MenuButton, openMenu, opensMenu } from "../parts/menus.tsx";
import { Problem } from "../parts/problem.tsx";
import { attempt, toast } from "../parts/toasts.tsx";
import { createStore } from "../store.ts";
import { Changes, Commits, tellLeft } from "./changes.tsx";
import { askAuthor, asking, askRemote, askToken, remoteOf } from "./questions.tsx";
import { t } from "./strings.ts";

/** These outlast the screen, which is dropped while another tab shows. */
const typed = createStore("");
const isBusy = createStore(false);

interface Props {
  readonly status: GitStatus;
}

function run(status: GitStatus, work: () => Promise<unknown>): Promise<void> {
  isBusy.set(true);
  return attempt(() => asking(work, remoteOf(status)?.address, status)).finally(() => isBusy.set(false));
}

function tellMerged({ merge }: Merged): void {
  if (merge !== "conflicts") toast(t[merge === "up-to-date" ? merge : "merged"]);
}

async function branchActions(status: GitStatus, button: Element | null): Promise<Actions> {
  const { git } = engine;
  const { current, local, remote } = await git.branches();
  const others = local.filter((name) => name !== current);
  const names = new Set([...local, ...remote.map((name) => name.slice(name.indexOf("/") + 1))]);
  const pick = (
    label: string,
    among: readonly string[],
    use: (name: string) => Promise<unknown>,
  ): Actions[number][number] =>
    among.length > 0 &&
    button !== null && {
      label,
      run: () =>
        openMenu(label, button, [among.map((name) => ({ label: name, run: () => run(status, () => use(name)) }))]),
    };
  return [
    [
      {
        label: t.newBranch,
        run: () => askText({ title: t.newBranch, label: t.name, action: t.create }, (name) => git.switch(name, true)),
      },
      pick(t.mergeBranch, [...others, ...remote], (name) => git.merge(name).then(tellMerged)),
      pick(t.deleteBranch, others, (name) => git.deleteBranch(name)),
    ],
    Array.from(names, (name) => ({
      label: name,
      isChosen: name === current,
      run: () => run(status, () => git.switch(name)),
    })),
  ];
}

function Header({ status }: Props): ReactNode {
  const { git } = engine;
  const [button, setButton] = useState<Element | null>(null);
  const isWorking = useStore(isBusy);
  const { branch, upstream } = status;
  const remote = remoteOf(status);
  const address = remote?.address?.startsWith("http") && remote.address;
  const more = (): Actions => [
    [
      remote !== undefined && {
        label: t.fetch,
        run: () => run(status, () => git.fetch().then(() => toast(t.fetched))),
      },
    ],
    [
      { label: t.setRemote, run: () => askRemote(status) },
      { label: t.author, run: () => askAuthor(status) },
    ],
    address
      ? [
          { label: t.signIn, run: () => askToken(address) },
          { label: t.signOut, run: () => git.signIn(address) },
        ]
      : [],
  ];
  return (
    <header className="row git-header">
      <h1 className="grow">{t.title}</h1>
      {isWorking && <Spinner />}
      <button
        ref={setButton}
        type="button"
        className="button git-branch"
        title={t.branches}
        {...opensMenu(t.branches, () => branchActions(status, button))}
      >
        <GitBranch />
        <span className="grow">{branch ?? t.detached}</span>
        <ChevronDown />
      </button>
      {remote ? (
        <>
          <button
            type="button"
            className="button"
            disabled={isWorking}
            onClick={() => run(status, () => git.pull().then(tellMerged))}
          >
            <ArrowDown />
            {t.pull}
          </button>
          <button
            type="button"
            className="button"
            disabled={isWorking}
            onClick={() => run(status, () => git.push().then(() => toast(t.pushed)))}
          >
            <ArrowUp />
            {t.push}
          </button>
        </>
      ) : (
        <button type="button" className="button" onClick={() => askRemote(status)}>
          {t.setRemote}
        </button>
      )}
      <MenuButton actions={more} />
      {upstream && <p className="muted small">{t.apart(upstream.name, upstream.ahead, upstream.behind)}</p>}
    </header>
  );
}

function Composer({ status }: Props): ReactNode {
  const { merging, conflicts, staged, unstaged } = status;
  const message = useStore(typed);
  const isWorking = useStore(isBusy);
  const takesAll = staged.length === 0 && merging === undefined;
  const isReady =
    !isWorking &&
    conflicts.length === 0 &&
    (merging !== undefined || (message.trim() !== "" && staged.length + unstaged.length > 0));
  const commit = (): unknown =>
    isReady &&
    run(status, async () => {
      tellLeft(await engine.git.commit(message, takesAll ? [] : undefined));
      typed.set("");
    });
  return (
    <div className="git-composer">
      <textarea
        className="field"
        data-workplace
        rows={2}
        aria-label={t.message}
        placeholder={merging ?? t.message}
        value={message}
        onChange={({ target }) => typed.set(target.value)}
        onKeyDown={({ key, ctrlKey, metaKey }) => key === "Enter" && (ctrlKey || metaKey) && commit()}
      />
      <button type="button" className="button primary" disabled={!isReady} onClick={commit}>
        {takesAll ? t.commitAll : t.commit}
      </button>
    </div>
  );
}

function Off(): ReactNode {
  const question = { title: t.cloneTitle, label: t.address, action: t.clone, hint: t.addressHint };
  return (
    <Empty icon={GitBranch} title={t.off} about={t.offAbout}>
      <div className="row">
        <button type="button" className="button primary" onClick={() => attempt(() => engine.git.init())}>
          {t.turnOn}
        </button>
        <button
          type="button"
          className="button"
          onClick={() => askText(question, (address) => asking(() => engine.git.clone(address), address))}
        >
          {t.cloneTitle}
        </button>
      </div>
    </Empty>
  );
}

function Page(): ReactNode {
  // Git itself may have been used meanwhile, and nothing watches `.git`.
  const [returns, noteReturn] = useReducer((count: number) => count + 1, 0);
  useEffect(() => {
    addEventListener("focus", noteReturn);
    return () => removeEventListener("focus", noteReturn);
  }, []);
  const answer = useAnswer<{ status?: GitStatus; error?: unknown }>(
    () =>
      engine.git.status().then(
        (status) => ({ status }),
        (error: unknown) => ({ error }),
      ),
    returns,
  );
  if (!answer) return <Loading />;
  const { status, error } = answer;
  if (!status && !error) return <Off />;
  return (
    <div className="scroll">
      <div className="page">
        {status ? (
          <>
            <Header status={status} />
            {status.merging !== undefined && (
              <div className="notice">
                <p>{t.merging}</p>
                <button type="button" className="button" onClick={() => attempt(() => engine.git.abortMerge())}>
                  {t.abort}
                </button>
              </div>
            )}
            <Composer status={status} />
            <Changes status={status} />
            {status.head && <Commits head={status.head} />}
          </>
        ) : (
          <Problem error={error} />
        )}
      </div>
    </div>
  );
}

export default function SourceControl({ isActive }: { readonly isActive: boolean }): ReactNode {
  return isActive && <Page />;
}
