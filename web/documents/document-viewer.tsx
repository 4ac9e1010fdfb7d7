// A Markdown file: rendered with its comments, or in the text editor.

import { BookOpen, Pencil } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import type { CommentChange } from "../../worker/documents/comments.ts";
import { engine } from "../engine.ts";
import { Unavailable, useFileAnswer, ViewerBar } from "../files/viewer-parts.tsx";
import type { ViewerProps } from "../files/viewers.ts";
import { lazy } from "../parts/lazy.tsx";
import { useCommands } from "../shell/commands.ts";
import { settle } from "../shell/unsaved.ts";
import { recall, remember } from "../store.ts";
import { DocumentReview } from "./review.tsx";
import { t } from "./strings.ts";

const TextViewer = lazy(() => import("../editor/text-viewer.tsx"));

function Preview({
  path,
  onEmpty,
  children,
}: {
  readonly path: string;
  readonly onEmpty: () => void;
  readonly children: ReactNode;
}): ReactNode {
  const file = useFileAnswer(path, () => engine.files.open(path));
  const isEmpty = file?.kind === "text" && file.text === "";
  useEffect(() => void (isEmpty && onEmpty()));
  const change = (asked: CommentChange): Promise<void> => engine.documents.comment(path, asked, t[asked.op](path));
  return (
    <>
      <ViewerBar path={path}>{children}</ViewerBar>
      {file && file.kind !== "text" && <Unavailable path={path} why={file.kind} />}
      {file?.kind === "text" && (
        <div className="scroll">
          <DocumentReview text={file.text} onChange={change} />
        </div>
      )}
    </>
  );
}

export default function DocumentViewer(props: ViewerProps): ReactNode {
  const { path, isActive, place } = props;
  // Unsaved text is kept by the editor, so a reload has to come back to it.
  const key = `editing/${path}`;
  const [isEditing, setIsEditing] = useState(recall(key) !== undefined);
  useEffect(() => remember(key, isEditing ? "" : undefined), [key, isEditing]);
  useEffect(() => void (place?.line && setIsEditing(true)), [place]);
  const toggle = async (): Promise<void> => setIsEditing(!isEditing || !(await settle([path])));
  const [label, Icon] = isEditing ? [t.preview, BookOpen] : [t.editText, Pencil];
  useCommands(() => [isActive && { label, icon: Icon, keys: "Mod+E", run: toggle }]);
  const button = (
    <button type="button" className="button" onClick={toggle}>
      <Icon />
      {label}
    </button>
  );
  return isEditing ? (
    <TextViewer {...props}>{button}</TextViewer>
  ) : (
    <Preview path={path} onEmpty={() => setIsEditing(true)}>
      {button}
    </Preview>
  );
}
