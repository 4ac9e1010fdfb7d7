// What a builder needs of the person: to open a gate, to merge, to answer, or to let it go on after a failure.

import type { ReactNode } from "react";
import type { BuilderDiff, BuilderView, Review } from "../../worker/crew/api.ts";
import { never, useAnswer } from "../hooks.ts";
import Markdown from "../markdown/markdown.tsx";
import { attempt } from "../parts/toasts.tsx";
import { openTab } from "../shell/view.ts";
import { Changes, useDiff } from "./changes.tsx";
import { crew, shownAgent } from "./crew.ts";
import { askMessage, askWords } from "./dialogs.tsx";
import { StateTag } from "./parts.tsx";
import { t } from "./strings.ts";

export function Reviews({ reviews }: { readonly reviews: readonly Review[] }): ReactNode {
  return reviews.map(({ reviewer, verdict, text }, index) => (
    <details key={index} className="crew-review">
      <summary>
        {reviewer}{" "}
        <span className={verdict === "APPROVE" ? "added" : verdict === "REQUEST_CHANGES" ? "removed" : "muted"}>
          {t[verdict ?? "abstains"]}
        </span>
      </summary>
      <Markdown text={text} />
    </details>
  ));
}

function Document({
  id,
  path,
  diff,
}: {
  readonly id: string;
  readonly path: string;
  readonly diff: BuilderDiff;
}): ReactNode {
  const text = useAnswer(() => crew.file({ name: id, commit: diff.to, path }), diff.digest, never);
  return <div className="crew-document">{text !== undefined && <Markdown text={text} />}</div>;
}

/** The digest is that of what is on the screen, so nothing else can be approved by this click. */
function Decision({ builder }: { readonly builder: BuilderView }): ReactNode {
  const { id, name, gate, reviews } = builder;
  const diff = useDiff(builder);
  return (
    <>
      {gate?.remarks.map((remark) => (
        <p key={remark} className="muted verbatim">
          {remark}
        </p>
      ))}
      <Reviews reviews={reviews} />
      {diff &&
        (gate?.document ? (
          <Document id={id} path={gate.document} diff={diff} />
        ) : (
          <Changes name={name} files={diff.files} />
        ))}
      <footer>
        <button
          type="button"
          className="button primary"
          disabled={!diff}
          onClick={() => attempt(() => crew.approve({ name: id, digest: diff?.digest }))}
        >
          {t.approve}
        </button>
        <button
          type="button"
          className="button"
          onClick={() => askWords(t.sendBack, t.whatToChange, (reason) => crew.reject({ name: id, reason }))}
        >
          {t.sendBack}
        </button>
      </footer>
    </>
  );
}

export function GateCard({
  builder,
  isInInbox,
}: {
  readonly builder: BuilderView;
  readonly isInInbox?: boolean;
}): ReactNode {
  const { id, name, title, state, gate, message, phase, pullRequest } = builder;
  const act = (label: string, run: () => unknown): ReactNode => (
    <button type="button" className="button primary" onClick={() => attempt(run)}>
      {label}
    </button>
  );
  const showDetails = (): void => {
    shownAgent.set(id);
    openTab("agents");
  };
  return (
    <article className="card request" aria-label={name}>
      {isInInbox && (
        <header>
          <div>
            <h2>{title}</h2>
            <button type="button" className="muted small" title={t.details} onClick={showDetails}>
              {name} · {phase}
            </button>
          </div>
          <StateTag {...builder} />
        </header>
      )}
      {message && <p className="verbatim">{message}</p>}
      {gate ? (
        <Decision builder={builder} />
      ) : (
        <footer>
          {state === "approved" && act(t.merge, () => crew.merge({ name: id }))}
          {state === "failed" && act(t.retry, () => crew.retry({ name: id }))}
          {state === "waiting" && act(t.answer, () => askMessage(name, t.answer))}
          {pullRequest && /^https?:/.test(pullRequest) && (
            <a className="button" href={pullRequest} target="_blank" rel="noreferrer">
              {t.pullRequest}
            </a>
          )}
        </footer>
      )}
    </article>
  );
}
