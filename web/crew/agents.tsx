// The Agents view: builders in groups, the architects, and the backlog.

import { Bot, FolderTree, Layers, Plus, SquareTerminal, UserPlus, Users } from "lucide-react";
import type { ReactNode } from "react";
import type { CrewStatus, MemberView } from "../../worker/crew/api.ts";
import { GROUPINGS, grouped, nextGrouping } from "../../worker/crew/grouping.ts";
import { useStore } from "../hooks.ts";
import { Empty, Loading } from "../parts/empty.tsx";
import { IconButton } from "../parts/icon-button.tsx";
import { attempt } from "../parts/toasts.tsx";
import { useCommands } from "../shell/commands.ts";
import { storedChoice } from "../store.ts";
import { Agent } from "./agent.tsx";
import { Backlog } from "./backlog.tsx";
import { canHaveCrew, shownAgent, useCrew } from "./crew.ts";
import { askArchitect, askIssue, askSpawn } from "./dialogs.tsx";
import { StateTag, spentBy } from "./parts.tsx";
import { t } from "./strings.ts";

const ICONS = { stage: Layers, area: FolderTree, architect: Users };
const grouping = storedChoice("grouping", GROUPINGS, "stage");

function List({ architects, builders }: CrewStatus): ReactNode {
  const by = useStore(grouping);
  const next = nextGrouping(by);
  const regroup = { label: t.groupBy(t[next]), icon: ICONS[next], run: () => grouping.set(next) };
  const addArchitect = { label: t.addArchitect, icon: UserPlus, run: () => askArchitect(architects[0] as MemberView) };
  useCommands(() => [
    regroup,
    addArchitect,
    { label: t.start, icon: Plus, run: () => askSpawn() },
    { label: t.openIssue, run: askIssue },
  ]);
  return (
    <div className="scroll">
      <div className="page">
        <header className="row">
          <h1 className="grow">{t.agents}</h1>
          <span className="muted small">{spentBy([...architects, ...builders])}</span>
          <IconButton icon={regroup.icon} label={regroup.label} onClick={regroup.run} />
          <button type="button" className="button primary" onClick={() => attempt(askSpawn)}>
            {t.start}
          </button>
        </header>
        {builders.length === 0 && <p className="muted">{t.noBuilders}</p>}
        {grouped(builders, by).map(({ name, rows }) => (
          <section key={name} className="crew-list" aria-label={name || t.noArea}>
            <h2>
              {by === "architect" ? (
                <button
                  type="button"
                  className="row"
                  title={t.terminalOf(name)}
                  onClick={() => shownAgent.set(`architect:${name}`)}
                >
                  {name} <SquareTerminal />
                </button>
              ) : (
                name || t.noArea
              )}
            </h2>
            {rows.map(({ builder, aside }) => (
              <button key={builder.id} type="button" className="crew-row" onClick={() => shownAgent.set(builder.id)}>
                <b>{builder.name}</b>
                <span className="grow">{builder.title}</span>
                <span className="muted small">{aside}</span>
                <StateTag {...builder} />
              </button>
            ))}
          </section>
        ))}
        <section className="crew-list" aria-label={t.architects}>
          <header className="row">
            <h2 className="grow">{t.architects}</h2>
            <IconButton icon={UserPlus} label={addArchitect.label} onClick={() => attempt(addArchitect.run)} />
          </header>
          {architects.map((architect) => (
            <button
              key={architect.name}
              type="button"
              className="crew-row"
              onClick={() => shownAgent.set(`architect:${architect.name}`)}
            >
              <b>{architect.name}</b>
              <span className="grow muted">{architect.message ?? architect.model ?? architect.harness}</span>
              <StateTag {...architect} />
            </button>
          ))}
        </section>
        <Backlog builders={builders} />
      </div>
    </div>
  );
}

function Crew(): ReactNode {
  const status = useCrew();
  const wanted = useStore(shownAgent);
  if (!status) return <Loading />;
  const member =
    status.builders.find(({ id }) => id === wanted) ??
    status.architects.find(({ name }) => wanted === `architect:${name}`);
  return member ? <Agent key={wanted} member={member} /> : <List {...status} />;
}

export default function Agents({ isActive }: { readonly isActive: boolean }): ReactNode {
  return canHaveCrew() ? isActive && <Crew /> : <Empty icon={Bot} title={t.noFolder} about={t.noFolderAbout} />;
}
