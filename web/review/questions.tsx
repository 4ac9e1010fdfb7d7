// What an agent asks of the person: a question, or leave to do something.

import "./diff.css";
import type { ReactNode, SyntheticEvent } from "react";
import type { Question } from "../../worker/agent/journal.ts";
import type { GrantRequest, GrantScope } from "../../worker/agent/policy/rights.ts";
import { post } from "../chat/outbox.ts";
import { engine } from "../engine.ts";
import { attempt } from "../parts/toasts.tsx";
import { ConversationLink } from "./proposal.tsx";
import { asks, t } from "./strings.ts";

interface Asker {
  readonly run: string;
  /** The conversation's, where the card stands outside it. */
  readonly title?: string;
}

function Card({
  run,
  title,
  kind,
  text,
  detail,
  children,
}: Asker & {
  readonly kind: string;
  readonly text: string;
  readonly detail?: string;
  readonly children: ReactNode;
}): ReactNode {
  return (
    <article className="card request" aria-label={kind}>
      <header>
        <div>
          <p className="verbatim asked">{text}</p>
          {title && <p className="muted small grow">{title}</p>}
        </div>
        <span className="tag warning">{kind}</span>
      </header>
      {detail && <pre className="muted">{detail}</pre>}
      <footer>
        {children}
        {title && <ConversationLink run={run} />}
      </footer>
    </article>
  );
}

export function QuestionCard({
  question: { text, options },
  ...asker
}: Asker & { readonly question: Question }): ReactNode {
  const reply = (event: SyntheticEvent<HTMLFormElement>): void => {
    event.preventDefault();
    post(asker.run, String(new FormData(event.currentTarget).get("answer")));
  };
  return (
    <Card {...asker} kind={t.question} text={text}>
      {[...new Set(options)].map((option) => (
        <button key={option} type="button" className="button" onClick={() => post(asker.run, option)}>
          {option}
        </button>
      ))}
      {asker.title && (
        <form className="row reply" onSubmit={reply}>
          <input
            name="answer"
            className="field grow"
            aria-label={t.answer}
            placeholder={t.answer}
            required
            autoComplete="off"
          />
          <button type="submit" className="button">
            {t.reply}
          </button>
        </form>
      )}
    </Card>
  );
}

export function GrantCard({
  request: { id, right, detail, scopes },
  ...asker
}: Asker & { readonly request: GrantRequest }): ReactNode {
  const answer = (scope?: GrantScope): unknown => attempt(() => engine.runs.answer(asker.run, id, scope));
  return (
    <Card {...asker} kind={asks.permission} text={asks[right.kind](right.name)} detail={detail}>
      {[...scopes, undefined].map((scope) => (
        <button key={scope ?? "no"} type="button" className="button" onClick={() => answer(scope)}>
          {asks[scope ?? "no"]}
        </button>
      ))}
    </Card>
  );
}
