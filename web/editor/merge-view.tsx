// A save that conflicted: their version beside the person's own, which they finish and save.

import { MergeView } from "@codemirror/merge";
import { EditorState } from "@codemirror/state";
import { EditorView } from "codemirror";
import { GitMerge } from "lucide-react";
import { type ReactNode, useEffect, useRef } from "react";
import type { OpenedFile } from "../../worker/app/files.ts";
import type { EditedFile } from "./edited-file.ts";
import { setUp } from "./set-up.ts";
import { t } from "./strings.ts";

interface Props {
  readonly path: string;
  readonly file: EditedFile;
  readonly theirs: OpenedFile;
}

function takeButton(): HTMLElement {
  const button = Object.assign(document.createElement("button"), {
    type: "button",
    textContent: "→",
    title: t.takeTheirs,
    ariaLabel: t.takeTheirs,
  });
  // CodeMirror listens only for the mouse, and a click with no `detail` is the keyboard's.
  button.onclick = ({ detail }) => detail === 0 && button.dispatchEvent(new MouseEvent("mousedown", { bubbles: true }));
  return button;
}

export function Merge({ path, file, theirs }: Props): ReactNode {
  const holder = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const text = theirs.kind === "text" ? theirs.text : "";
    // The file's own editor has every edit too, so that its draft is kept.
    const mirror = EditorView.updateListener.of(
      ({ docChanged, state }) => docChanged && file.replace(state.doc.toString()),
    );
    const merge = new MergeView({
      parent: holder.current as HTMLElement,
      a: {
        doc: text,
        extensions: [setUp(path, t.theirs, text), EditorView.lineWrapping, EditorState.readOnly.of(true)],
      },
      b: { doc: file.editor?.state.doc, extensions: [setUp(path, t.yours, text), EditorView.lineWrapping, mirror] },
      revertControls: "a-to-b",
      renderRevertControl: takeButton,
      collapseUnchanged: { margin: 4, minSize: 8 },
    });
    merge.b.focus();
    return () => merge.destroy();
  }, [path, file, theirs]);
  return (
    <>
      <div className="notice flush" role="alert">
        <GitMerge />
        <p>
          {theirs.kind === "text" ? t.conflict : t.conflictGone}
          <small>{t.conflictAbout}</small>
        </p>
        <button type="button" className="button" onClick={file.discard}>
          {t.discardMine}
        </button>
        <button type="button" className="button primary" onClick={() => file.resolve(theirs)}>
          {t.saveMine}
        </button>
      </div>
      <div className="merge-sides muted small">
        <span className="grow">{t.theirs}</span>
        <span className="grow">{t.yours}</span>
      </div>
      <div ref={holder} className="editor merge" />
    </>
  );
}
