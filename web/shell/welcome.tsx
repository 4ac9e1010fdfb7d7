// The tab that a workspace opens on: its top files, ways to start, and the main shortcuts.

import { FilePlus, type LucideIcon, MessageSquare, SquareTerminal, Upload } from "lucide-react";
import type { ReactNode } from "react";
import { createEntry } from "../files/actions.ts";
import { listings } from "../files/listings.ts";
import { importPicked } from "../files/transfers.ts";
import { viewerFor } from "../files/viewers.ts";
import { useStore } from "../hooks.ts";
import { Keys } from "../parts/keys.tsx";
import { attempt } from "../parts/toasts.tsx";
import { workspaceName } from "../workspaces/switcher.tsx";
import { focusPane } from "./focus.ts";
import { t } from "./strings.ts";
import { openFile } from "./view.ts";

const MAX_FILES = 8;

export function Welcome(): ReactNode {
  const title = useStore(workspaceName);
  const files = (useStore(listings).get("") ?? []).filter(({ kind }) => kind === "file").slice(0, MAX_FILES);
  const way = (Icon: LucideIcon, title: string, about: string, run: () => unknown): ReactNode => (
    <button type="button" className="card way" onClick={() => attempt(run)}>
      <Icon />
      <b>{title}</b>
      <span className="muted">{about}</span>
    </button>
  );
  const shortcuts = { "Mod+K": t.palette, "Mod+P": t.goToFile, "Mod+J": t.chat, "Ctrl+`": t.terminal };
  return (
    <div className="scroll">
      <div className="page welcome">
        <header>
          <h1>{title}</h1>
          <p className="muted">{t.welcomeAbout}</p>
        </header>
        <div className="ways">
          {way(MessageSquare, t.askAgent, t.askAgentAbout, () => focusPane("chat"))}
          {way(SquareTerminal, t.openTerminal, t.openTerminalAbout, () => focusPane("terminal"))}
          {way(FilePlus, t.newFile, t.newFileAbout, () => createEntry("", "file"))}
          {way(Upload, t.importFiles, t.importFilesAbout, () => importPicked("", "files"))}
        </div>
        <div className="ways">
          <section hidden={files.length === 0}>
            <h2>{t.files}</h2>
            {files.map(({ name }) => {
              const Icon = viewerFor(name).icon;
              return (
                <button key={name} type="button" className="link-row" onClick={() => openFile(name)}>
                  <Icon />
                  <span className="grow">{name}</span>
                </button>
              );
            })}
          </section>
          <section className="wide-only">
            <h2>{t.shortcuts}</h2>
            {Object.entries(shortcuts).map(([keys, label]) => (
              <p key={keys} className="link-row">
                <span className="grow">{label}</span>
                <Keys keys={keys} />
              </p>
            ))}
          </section>
        </div>
      </div>
    </div>
  );
}
