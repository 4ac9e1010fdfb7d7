// Changes that wait for the person, with the buttons that decide them.

import { MessageSquare } from "lucide-react";
import type { ReactNode } from "react";
import type { ShownProposal } from "../../worker/workspace/review.ts";
import { showConversation } from "../chat/requests.ts";
import { engine } from "../engine.ts";
import { undoAll } from "../history/undo.ts";
import { nameOfAuthor, When } from "../parts/formats.tsx";
import { words } from "../parts/strings.ts";
import { attempt, toast } from "../parts/toasts.tsx";
import { type Accept, DiffView } from "./diff-view.tsx";
import { t } from "./strings.ts";

/** More would push the answer that explains it out of sight. */
const CHAT_LINES = 12;

export function ConversationLink({ run }: { readonly run: string }): ReactNode {
  return (
    <button type="button" className="button quiet" onClick={() => showConversation(run)}>
      <MessageSquare />
      {t.openConversation}
    </button>
  );
}

export function Proposal({
  proposal,
  isInChat,
}: {
  readonly proposal: ShownProposal;
  readonly isInChat?: boolean;
}): ReactNode {
  const { id, author, reason, why, message, diff, digest, time, run } = proposal;
  const overwrite = diff.files.some(({ conflict }) => conflict);
  // The digest names what is on the screen, so nothing else can be approved by this click.
  const accept: Accept = (what) =>
    attempt(async () => {
      const answer = await engine.review.approve(id, { ...what, digest });
      if (!answer.ok) return toast(t.notAccepted, { detail: answer.message, isFailure: true });
      const { commit } = answer;
      if (commit) toast(t.accepted, { action: { label: words.undo, run: () => undoAll([commit]) } });
    });
  return (
    <article className="card request" aria-label={t.proposal}>
      <header>
        <div>
          <h2>{reason}</h2>
          <p className="muted small">
            {nameOfAuthor(author)} · <When time={time} />
          </p>
        </div>
        <span className={why === "review" ? "tag added" : "tag warning"}>{t[why]}</span>
      </header>
      {why !== "review" && !overwrite && <p className="muted">{message}</p>}
      <DiffView
        diff={diff}
        onAccept={accept}
        onReject={(only) => attempt(() => engine.review.reject(id, only))}
        unfoldedLines={isInChat ? CHAT_LINES : undefined}
      />
      <footer>
        <button type="button" className="button primary" onClick={() => accept({ overwrite })}>
          {overwrite ? t.overwriteAll : t.acceptAll}
        </button>
        <button type="button" className="button" onClick={() => attempt(() => engine.review.reject(id))}>
          {t.reject}
        </button>
        {run && !isInChat && <ConversationLink run={run} />}
      </footer>
    </article>
  );
}
