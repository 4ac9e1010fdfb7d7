// An attachment, before it is sent or after: a picture of an image, or the name of anything else.

import { FileText, X } from "lucide-react";
import type { ReactNode } from "react";
import type { Attachment } from "../../worker/agent/journal.ts";
import { engine } from "../engine.ts";
import { never, useAnswer } from "../hooks.ts";
import { sizeOf } from "../parts/formats.tsx";
import { IconButton } from "../parts/icon-button.tsx";
import { useDataUrl } from "../parts/pictures.ts";
import { t } from "./strings.ts";

interface Props {
  readonly name: string;
  readonly sizeBytes: number;
  readonly isImage: boolean;
  readonly url?: string;
  readonly onRemove?: () => void;
}

function Chip({ name, sizeBytes, isImage, url, onRemove }: Props): ReactNode {
  return (
    <span className={isImage ? "attachment attachment-image" : "attachment"} title={name}>
      {isImage ? (
        url && <img src={url} alt={name} />
      ) : (
        <>
          <FileText className="muted" />
          <span className="grow">{name}</span>
          <small className="muted">{sizeOf(sizeBytes)}</small>
        </>
      )}
      {onRemove && <IconButton icon={X} label={t.removeNamed(name)} onClick={onRemove} />}
    </span>
  );
}

export function PickedFile({ file, onRemove }: { readonly file: File; readonly onRemove?: () => void }): ReactNode {
  const isImage = /^image\/(png|jpeg|gif|webp)$/.test(file.type);
  return (
    <Chip
      name={file.name}
      sizeBytes={file.size}
      isImage={isImage}
      url={useDataUrl(isImage ? file : undefined, file.type)}
      onRemove={onRemove}
    />
  );
}

export function SentFile({
  attachment: { name, digest, mediaType, sizeBytes },
}: {
  readonly attachment: Attachment;
}): ReactNode {
  const isImage = mediaType !== "text/plain";
  const bytes = useAnswer(async () => (isImage ? engine.runs.attachment(digest) : undefined), digest, never);
  return <Chip name={name} sizeBytes={sizeBytes} isImage={isImage} url={useDataUrl(bytes, mediaType)} />;
}
