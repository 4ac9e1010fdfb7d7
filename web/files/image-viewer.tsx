// Shows an image, fitted to the pane or at its own size.

import { Scan } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Loading } from "../parts/empty.tsx";
import { sizeOf } from "../parts/formats.tsx";
import { IconButton } from "../parts/icon-button.tsx";
import { useDataUrl } from "../parts/pictures.ts";
import { Unavailable, useBytes, ViewerBar } from "./viewer-parts.tsx";
import { t } from "./viewer-strings.ts";
import type { ViewerProps } from "./viewers.ts";

export default function ImageViewer({ path }: ViewerProps): ReactNode {
  const bytes = useBytes(path);
  // A browser tells every other format by its content.
  const url = useDataUrl(bytes, /\.svg$/i.test(path) ? "image/svg+xml" : "image/png");
  const [shape, setShape] = useState("");
  const [brokenUrl, setBrokenUrl] = useState<string>();
  const [isActual, setIsActual] = useState(false);
  let content = <Loading />;
  if (bytes === null || (url && url === brokenUrl))
    content = <Unavailable path={path} why={bytes ? "damaged" : "missing"} />;
  else if (url) {
    content = (
      <div className="scroll picture" data-actual={isActual} data-workplace tabIndex={0}>
        <img
          src={url}
          alt={path}
          onError={() => setBrokenUrl(url)}
          onLoad={({ currentTarget: image }) => setShape(`${image.naturalWidth} × ${image.naturalHeight} · `)}
        />
      </div>
    );
  }
  return (
    <>
      <ViewerBar path={path}>
        {bytes && <span className="tag">{shape + sizeOf(bytes.length)}</span>}
        <IconButton icon={Scan} label={t.actualSize} aria-pressed={isActual} onClick={() => setIsActual(!isActual)} />
      </ViewerBar>
      {content}
    </>
  );
}
