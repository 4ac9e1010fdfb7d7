// The open issues, or the ledger's tasks, each ready to give to a builder.

import { Hash, Play, Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { BuilderView } from "../../worker/crew/api.ts";
import { never, useAnswer } from "../hooks.ts";
import { askText } from "../parts/dialogs.tsx";
import { IconButton } from "../parts/icon-button.tsx";
import { words } from "../parts/strings.ts";
import { attempt } from "../parts/toasts.tsx";
import { crew } from "./crew.ts";
import { askIssue, askSpawn, showIssue } from "./dialogs.tsx";
import { t } from "./strings.ts";

export function Backlog({ builders }: { readonly builders: readonly BuilderView[] }): ReactNode {
  // A forge limits how often it is asked, so this follows a search or a merge, and not each event.
  const [asked, setAsked] = useState({ words: "", timeMs: 0 });
  const merged = builders.filter(({ state }) => state === "merged").length;
  const issues = useAnswer(
    () => crew.backlog({ words: asked.words || undefined }),
    JSON.stringify([asked, merged]),
    never,
  );
  const add = (): Promise<void> =>
    askText({ title: t.addTask, label: t.task, action: words.create }, (title) =>
      crew.addTask({ title }).then(() => setAsked({ ...asked, timeMs: Date.now() })),
    );
  return (
    <section className="crew-list" aria-label={t.backlog}>
      <header className="row">
        <h2 className="grow">{t.backlog}</h2>
        <input
          type="search"
          className="field"
          placeholder={t.searchBacklog}
          aria-label={t.searchBacklog}
          onKeyDown={({ key, currentTarget }) =>
            key === "Enter" && setAsked({ words: currentTarget.value.trim(), timeMs: Date.now() })
          }
        />
        <IconButton icon={Hash} label={t.openIssue} onClick={() => attempt(askIssue)} />
        {!issues?.[0]?.url && <IconButton icon={Plus} label={t.addTask} onClick={() => attempt(add)} />}
      </header>
      {issues?.length === 0 && <p className="muted">{t.emptyBacklog}</p>}
      {issues?.map((issue) => {
        const builder = builders.find((each) => each.issue === issue.id);
        return (
          <div key={issue.id} className="row">
            <button type="button" className="crew-row grow" onClick={() => attempt(() => showIssue(issue))}>
              <span className="muted">{issue.id}</span>
              <span className="grow">{issue.title}</span>
              {builder && <span className="tag">{builder.name}</span>}
            </button>
            {!builder && (
              <IconButton icon={Play} label={t.startOn(issue.id)} onClick={() => attempt(() => askSpawn(issue))} />
            )}
          </div>
        );
      })}
    </section>
  );
}
