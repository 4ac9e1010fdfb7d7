// The workspace's files. A folder is listed only while it is open.

import "./files.css";
import { ChevronDown, ChevronRight, File, FilePlus, FileSymlink, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { ListedEntry } from "../../worker/ports/tree.ts";
import { joinPath } from "../../worker/workspace/paths.ts";
import { useAnswer, useEngine } from "../engine.ts";
import { IconButton } from "../parts/icon-button.tsx";
import { report, toast } from "../parts/toasts.tsx";

const PAGE_ROWS = 500;

interface Props {
  readonly active?: string;
  readonly onOpen: (path: string) => void;
}

function Row({ folder, entry, ...props }: Props & { readonly folder: string; readonly entry: ListedEntry }): ReactNode {
  const { files } = useEngine();
  const [isOpen, setIsOpen] = useState(false);
  const path = joinPath(folder, entry.name);
  const isFolder = entry.kind === "folder";
  const Icon = { folder: isOpen ? ChevronDown : ChevronRight, file: File, link: FileSymlink }[entry.kind];
  const remove = (): void =>
    void files.remove(path).then(() => toast(`Deleted ${path}. History can undo that.`), report);
  return (
    <li>
      <div className="file-row" data-active={path === props.active}>
        <button
          type="button"
          className="row grow"
          aria-expanded={isFolder ? isOpen : undefined}
          onClick={() => (isFolder ? setIsOpen(!isOpen) : props.onOpen(path))}
        >
          <Icon className="muted" />
          <span className="grow">{entry.name}</span>
        </button>
        <IconButton icon={Trash2} label={`Delete ${path}`} onClick={remove} />
      </div>
      {isFolder && isOpen && <Rows folder={path} {...props} />}
    </li>
  );
}

function Rows({ folder, ...props }: Props & { readonly folder: string }): ReactNode {
  const entries = useAnswer(({ files }) => files.list(folder), folder);
  const [shown, setShown] = useState(PAGE_ROWS);
  if (entries?.length === 0 && folder === "")
    return <p className="empty">No files yet. Make one with the button above.</p>;
  return (
    <ul>
      {entries?.slice(0, shown).map((entry) => (
        <Row key={entry.name} folder={folder} entry={entry} {...props} />
      ))}
      {entries && entries.length > shown && (
        <li>
          <button type="button" className="button" onClick={() => setShown(shown + PAGE_ROWS)}>
            Show more
          </button>
        </li>
      )}
    </ul>
  );
}

export function FileTree(props: Props): ReactNode {
  const { files } = useEngine();
  const [isNaming, setIsNaming] = useState(false);
  const create = (typed: string): void => {
    setIsNaming(false);
    if (typed) files.create(typed).then(props.onOpen, report);
  };
  return (
    <>
      <header className="bar">
        <h2 className="grow">Files</h2>
        <IconButton icon={FilePlus} label="New file" onClick={() => setIsNaming(true)} />
      </header>
      <div className="scroll file-tree">
        {isNaming && (
          <input
            className="field"
            aria-label="Name of the new file"
            placeholder="notes/plan.md"
            autoCapitalize="none"
            ref={(input) => input?.focus()}
            onBlur={() => setIsNaming(false)}
            onKeyDown={({ key, currentTarget, nativeEvent }) => {
              if (key === "Escape") setIsNaming(false);
              if (key === "Enter" && !nativeEvent.isComposing) create(currentTarget.value.trim());
            }}
          />
        )}
        <Rows folder="" {...props} />
      </div>
    </>
  );
}
