// Finds text in every file.

import { CaseSensitive, Regex, Search as SearchIcon, SearchX } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Match, Query } from "../../worker/app/search.ts";
import { engine } from "../engine.ts";
import { useAnswer } from "../hooks.ts";
import { Empty, Loading } from "../parts/empty.tsx";
import { IconButton } from "../parts/icon-button.tsx";
import { Problem } from "../parts/problem.tsx";
import { focusPane } from "../shell/focus.ts";
import { openFile } from "../shell/view.ts";
import { someOf } from "./some-of.ts";
import { t } from "./viewer-strings.ts";
import { viewerFor } from "./viewers.ts";

function FileMatches({ path, matches }: { readonly path: string; readonly matches: readonly Match[] }): ReactNode {
  const Icon = viewerFor(path).icon;
  const go = (line: number): void => {
    openFile(path, { line });
    focusPane("editor");
  };
  return (
    <section className="matches">
      <h2 className="link-row">
        <Icon />
        <span className="grow">{path}</span>
        <span className="tag">{matches.length}</span>
      </h2>
      {matches.map(({ line, before, found, after }) => (
        <button key={line} type="button" className="link-row" onClick={() => go(line)}>
          <code className="muted">{line}</code>
          <code className="grow">
            {before}
            <mark>{found}</mark>
            {after}
          </code>
        </button>
      ))}
    </section>
  );
}

function Results({ query }: { readonly query: Query }): ReactNode {
  const found = useAnswer(() => engine.search.lines(query).catch((error: unknown) => ({ error })), query);
  if (!found) return <Loading />;
  if ("error" in found) return <Problem error={found.error} />;
  const byFile = Map.groupBy(found.matches, ({ path }) => path);
  return (
    <>
      {found.partlyRead.length > 0 && <p className="muted">{t.partlyRead(someOf(found.partlyRead))}</p>}
      {found.unread.length > 0 && <p className="muted">{t.unread(someOf(found.unread))}</p>}
      {byFile.size === 0 ? (
        <Empty icon={SearchX} title={t.noMatches} about={t.noMatchesAbout} />
      ) : (
        <p className="muted" role="status">
          {t.found(found.matches.length, byFile.size)}
          {found.isCut && ` · ${t.cut}`}
        </p>
      )}
      {Array.from(byFile, ([path, matches]) => (
        <FileMatches key={path} path={path} matches={matches} />
      ))}
    </>
  );
}

export default function Search({ isActive }: { readonly isActive: boolean }): ReactNode {
  const [query, setQuery] = useState<Query>({ text: "", matchesCase: false, isPattern: false });
  const { text, matchesCase, isPattern } = query;
  return (
    <div className="scroll">
      <div className="page">
        <div className="field row search-field">
          <SearchIcon className="muted" />
          <input
            type="search"
            data-workplace
            aria-label={t.search}
            placeholder={t.search}
            autoCapitalize="none"
            spellCheck={false}
            value={text}
            onChange={({ target }) => setQuery({ ...query, text: target.value })}
          />
          <IconButton
            icon={CaseSensitive}
            label={t.matchCase}
            aria-pressed={matchesCase}
            onClick={() => setQuery({ ...query, matchesCase: !matchesCase })}
          />
          <IconButton
            icon={Regex}
            label={t.pattern}
            aria-pressed={isPattern}
            onClick={() => setQuery({ ...query, isPattern: !isPattern })}
          />
        </div>
        {text ? (
          isActive && <Results query={query} />
        ) : (
          <Empty icon={SearchIcon} title={t.search} about={t.searchAbout} />
        )}
      </div>
    </div>
  );
}
