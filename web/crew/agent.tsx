// One agent: a builder's progress, changes and terminal, or an architect's terminal.

import { ArrowLeft, Check, Play, Square, Trash2, Undo2, Users } from "lucide-react";
import { type ReactNode, Suspense, useEffect, useState } from "react";
import type { ServedEngine } from "../../worker/app/served-engine.ts";
import type { BuilderView, MemberView } from "../../worker/crew/api.ts";
import { needsPerson } from "../../worker/crew/grouping.ts";
import { engine } from "../engine.ts";
import { confirm, Dialog } from "../parts/dialogs.tsx";
import { IconButton } from "../parts/icon-button.tsx";
import { lazy } from "../parts/lazy.tsx";
import { type Actions, MenuButton } from "../parts/menus.tsx";
import { showOverlay } from "../parts/overlays.tsx";
import { toast } from "../parts/toasts.tsx";
import { Changes, useDiff } from "./changes.tsx";
import { crew, shownAgent } from "./crew.ts";
import { GateCard, Reviews } from "./gate-card.tsx";
import { StateTag, spentBy } from "./parts.tsx";
import { t } from "./strings.ts";

const AgentTerminal = lazy(() => import("./agent-terminal.tsx"));

async function consult({ id }: BuilderView): Promise<void> {
  toast(t.reviewing);
  const reviews = await crew.consult({ name: id });
  await showOverlay((close) => (
    <Dialog title={t.consult} onClose={close} buttons={null}>
      {reviews.length > 0 ? <Reviews reviews={reviews} /> : <p className="muted">{t.noVerdict}</p>}
    </Dialog>
  ));
}

async function cleanUp({ id, name }: MemberView): Promise<void> {
  if (!(await confirm(`${t.cleanUp}: ${name}`, t.cleanUpAbout, t.cleanUp))) return;
  const { savedAs } = await crew.cleanUp({ name: id });
  if (savedAs) toast(t.savedAs(savedAs));
}

function actionsOf(builder: BuilderView): Actions {
  const { id: name, devServer, phases, phase } = builder;
  const rollBack = async (to: string): Promise<unknown> =>
    (await confirm(t.rollBack(to), t.rollBackAbout, t.rollBack(to))) && crew.rollBack({ name, phase: to });
  return [
    [
      { label: t.consult, icon: Users, run: () => consult(builder) },
      {
        label: devServer ? t.stopServer : t.startServer,
        icon: devServer ? Square : Play,
        run: () => crew.devServer({ name, isOn: !devServer }),
      },
    ],
    phases
      .slice(0, phases.indexOf(phase) + 1)
      .map((to) => ({ label: t.rollBack(to), icon: Undo2, run: () => rollBack(to) })),
    [{ label: t.cleanUp, icon: Trash2, isDanger: true, run: () => cleanUp(builder) }],
  ];
}

function Work({ builder }: { readonly builder: BuilderView }): ReactNode {
  const diff = useDiff(builder);
  return diff && <Changes name={builder.name} files={diff.files} />;
}

function Progress({ builder }: { readonly builder: BuilderView }): ReactNode {
  const { title, phases, phase, state, branch, harness, model, devServer, notices, gate, undelivered } = builder;
  const reached = state === "merged" || state === "done" ? phases.length : phases.indexOf(phase);
  return (
    <div className="scroll">
      <div className="page">
        <header>
          <h1>{title}</h1>
          <p className="muted">
            {[branch, model ?? harness, spentBy([builder]), undelivered > 0 && t.undelivered(undelivered)]
              .filter(Boolean)
              .join(" · ")}{" "}
            {devServer && (
              <a href={devServer} target="_blank" rel="noreferrer">
                {devServer}
              </a>
            )}
          </p>
        </header>
        <ol className="crew-phases">
          {phases.map((each, index) => (
            <li key={each} aria-current={index === reached && "step"}>
              {index < reached && <Check className="added" />}
              {each}
            </li>
          ))}
        </ol>
        {notices.map((notice) => (
          <p key={notice} className="notice">
            {notice}
          </p>
        ))}
        {needsPerson(builder) && <GateCard builder={builder} />}
        {(!gate || gate.document) && state !== "failed" && <Work builder={builder} />}
      </div>
    </div>
  );
}

export function Agent({ member }: { readonly member: MemberView | BuilderView }): ReactNode {
  const builder = "branch" in member ? member : undefined;
  const [page, setPage] = useState<"changes" | "terminal">(builder ? "changes" : "terminal");
  useEffect(() => {
    if (builder)
      (engine as ServedEngine).hub
        .call("POST /api/workspaces/:workspace/activity", { activity: "builder-active", builder: builder.name })
        .catch(() => {});
  }, [builder?.name]);
  const removal = { label: t.cleanUp, icon: Trash2, isDanger: true, run: () => cleanUp(member) };
  return (
    <>
      <div className="bar crew-bar">
        <IconButton icon={ArrowLeft} label={t.back} onClick={() => shownAgent.set(undefined)} />
        <b className="grow">{member.name}</b>
        <StateTag {...member} />
        {builder &&
          (["changes", "terminal"] as const).map((each) => (
            <button
              key={each}
              type="button"
              className="button quiet"
              aria-pressed={page === each}
              onClick={() => setPage(each)}
            >
              {t[each]}
            </button>
          ))}
        {(builder || member.name !== "main") && (
          <MenuButton actions={() => (builder ? actionsOf(builder) : [[removal]])} />
        )}
      </div>
      <Suspense>
        {builder && page === "changes" ? (
          <Progress builder={builder} />
        ) : (
          <AgentTerminal id={builder?.id ?? `architect:${member.name}`} name={member.name} />
        )}
      </Suspense>
    </>
  );
}
