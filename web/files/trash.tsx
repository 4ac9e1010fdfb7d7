// The files that have been deleted, to bring back.

import { Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { engine } from "../engine.ts";
import { useAnswer } from "../hooks.ts";
import { Empty, Loading } from "../parts/empty.tsx";
import { nameOfAuthor, sizeOf, When } from "../parts/formats.tsx";
import { attempt } from "../parts/toasts.tsx";
import { restoreEntry } from "./actions.ts";
import { t } from "./viewer-strings.ts";
import { viewerFor } from "./viewers.ts";

const PAGE_FILES = 200;

function Removed(): ReactNode {
  const entries = useAnswer(() => engine.files.trash());
  const [limit, setLimit] = useState(PAGE_FILES);
  if (!entries) return <Loading />;
  if (entries.length === 0) return <Empty icon={Trash2} title={t.trashEmpty} about={t.trashAbout} />;
  return (
    <div className="scroll">
      <div className="page">
        <header>
          <h1>{t.trash}</h1>
          <p className="muted">{t.trashAbout}</p>
        </header>
        <ul className="card">
          {entries.slice(0, limit).map(({ path, sizeBytes, author, time }) => {
            const Icon = viewerFor(path).icon;
            return (
              <li key={path} className="item">
                <Icon className="muted" />
                <p>
                  {path}
                  <small>
                    {nameOfAuthor(author)} · <When time={time} /> · {sizeOf(sizeBytes)}
                  </small>
                </p>
                <button
                  type="button"
                  className="button"
                  aria-label={t.restoreNamed(path)}
                  onClick={() => attempt(() => restoreEntry(path))}
                >
                  {t.restore}
                </button>
              </li>
            );
          })}
        </ul>
        {entries.length > limit && (
          <button type="button" className="button" onClick={() => setLimit(limit + PAGE_FILES)}>
            {t.showMore}
          </button>
        )}
      </div>
    </div>
  );
}

/** Listing it reads every file's record, so that is done only while it is in sight. */
export default function Trash({ isActive }: { readonly isActive: boolean }): ReactNode {
  return isActive && <Removed />;
}
