// All that waits on the person, in one place: questions first, since a run stands still for each.

import { Inbox as InboxIcon } from "lucide-react";
import { type ReactNode, Suspense } from "react";
import { needsPerson } from "../../worker/crew/grouping.ts";
import { useCrew } from "../crew/crew.ts";
import { engine } from "../engine.ts";
import { useAnswer } from "../hooks.ts";
import { Empty, Loading } from "../parts/empty.tsx";
import { lazy } from "../parts/lazy.tsx";
import { Proposal } from "./proposal.tsx";
import { GrantCard, QuestionCard } from "./questions.tsx";
import { t } from "./strings.ts";

const GateCard = lazy(async () => ({ default: (await import("../crew/gate-card.tsx")).GateCard }));

function Waiting(): ReactNode {
  const waiting = useAnswer(
    () => Promise.all([engine.runs.questions(), engine.review.list()]),
    "",
    ({ type }) => type === "changed" || type === "conversations",
  );
  const builders = useCrew()?.builders.filter(needsPerson);
  if (!waiting || !builders) return <Loading />;
  const [questions, proposals] = waiting;
  if (questions.length + proposals.length + builders.length === 0)
    return <Empty icon={InboxIcon} title={t.nothingWaits} about={t.nothingWaitsAbout} />;
  return (
    <div className="scroll">
      <div className="page">
        <header>
          <h1>{t.inbox}</h1>
          <p className="muted">{t.inboxAbout}</p>
        </header>
        {questions.map(({ id, title, ...asked }) =>
          "request" in asked ? (
            <GrantCard key={id} run={id} title={title} request={asked.request} />
          ) : (
            <QuestionCard key={id} run={id} title={title} question={asked.question} />
          ),
        )}
        <Suspense>
          {builders.map((builder) => (
            <GateCard key={builder.id} builder={builder} isInInbox />
          ))}
        </Suspense>
        {proposals.map((proposal) => (
          <Proposal key={proposal.id} proposal={proposal} />
        ))}
      </div>
    </div>
  );
}

export default function Inbox({ isActive }: { readonly isActive: boolean }): ReactNode {
  return isActive && <Waiting />;
}
