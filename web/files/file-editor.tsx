// One file in CodeMirror. It follows other people's commits until the person types, and never overwrites the typing.

import { type ReactNode, useEffect, useEffectEvent, useRef, useState } from "react";
import { useEngine, useEvents } from "../engine.ts";
import { EditedFile, type FileStatus } from "./edited-file.ts";

interface Props {
  readonly path: string;
  /** Given the way to save while there is unsaved text, and nothing once there is none. */
  readonly onUnsaved: (save?: () => void) => void;
}

export default function FileEditor({ path, onUnsaved }: Props): ReactNode {
  const { files } = useEngine();
  const holder = useRef<HTMLDivElement>(null);
  const file = useRef<EditedFile>(undefined);
  const [{ unavailable, isBehind }, setStatus] = useState<FileStatus>({});
  const onStatus = useEffectEvent((status: FileStatus) => {
    setStatus(status);
    onUnsaved(status.isUnsaved ? file.current?.save : undefined);
  });
  useEffect(() => {
    const opened = new EditedFile(files, path, holder.current as HTMLElement, (status) => onStatus(status));
    file.current = opened;
    return () => opened.close();
  }, [files, path]);
  useEvents((event) => event.type === "changed" && event.paths.includes(path) && file.current?.refresh());

  return (
    <>
      {isBehind && (
        <p className="notice">This file has changed since you began typing. Saving will keep both changes.</p>
      )}
      {unavailable && <p className="empty">{unavailable}</p>}
      <div ref={holder} className="code" hidden={unavailable !== undefined} />
    </>
  );
}
