// What a builder needs of the person: to open a gate, to merge, to answer, or to let it go on after a failure.

import { type ReactNode, useState } from "react";
import type { BuilderDiff, BuilderView, Review } from "../../worker/crew/api.ts";
import { never, useAnswer } from "../hooks.ts";
import Markdown from "../markdown/markdown.tsx";
import { Spinner } from "../parts/empty.tsx";
import { attempt, toast } from "../parts/toasts.tsx";
import { showSettings } from "../settings/section.ts";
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

interface StepProps {
  readonly label: string;
  readonly run: () => Promise<unknown>;
  readonly isReady?: boolean;
}

/** A push, or the checks before a merge, may take minutes. */
function StepButton({ label, run, isReady = true }: StepProps): ReactNode {
  const [isBusy, setIsBusy] = useState(false);
  const act = async (): Promise<void> => {
    setIsBusy(true);
    await attempt(run);
    setIsBusy(false);
  };
  return (
    <button type="button" className="button primary" disabled={isBusy || !isReady} onClick={act}>
      {isBusy && <Spinner />}
      {label}
    </button>
  );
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
        <StepButton
          label={t.approve}
          isReady={Boolean(diff)}
          run={() => crew.approve({ name: id, digest: diff?.digest })}
        />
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
  const lacksModel = state === "failed" && builder.harness === "built-in" && !builder.model;
  const merge = (): Promise<void> => crew.merge({ name: id }).then(() => toast(t.wasMerged(name)));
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
      {lacksModel && <p className="notice">{t.builderNeedsModel}</p>}
      {gate ? (
        <Decision builder={builder} />
      ) : (
        <footer>
          {state === "approved" && <StepButton label={t.merge} run={merge} />}
          {state === "failed" && <StepButton label={t.retry} run={() => crew.retry({ name: id })} />}
          {state === "waiting" && (
            <button type="button" className="button primary" onClick={() => askMessage(name, message ?? t.answer)}>
              {t.answer}
            </button>
          )}
          {lacksModel && (
            <button type="button" className="button" onClick={() => showSettings("models")}>
              {t.chooseModel}
            </button>
          )}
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
