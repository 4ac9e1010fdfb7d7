// Addresses for showing images that a person or a program supplied.

import { useEffect, useState } from "react";

/**
 * An SVG that is opened from a `blob:` address would run its scripts as the app.
 * From a `data:` one it has no origin.
 */
export function dataUrlOf(blob: Blob): Promise<string> {
  const reader = new FileReader();
  reader.readAsDataURL(blob);
  return new Promise((resolve, reject) => {
    reader.onload = () => resolve(reader.result as string);
    reader.onerror = () => reject(reader.error);
  });
}

export function useDataUrl(content: Uint8Array | Blob | null | undefined, type: string): string | undefined {
  const [made, setMade] = useState<{ content: unknown; url?: string }>();
  useEffect(() => {
    if (content)
      dataUrlOf(new Blob([content as BlobPart], { type })).then(
        (url) => setMade({ content, url }),
        () => setMade({ content }),
      );
  }, [content, type]);
  return made?.content === content ? made?.url : undefined;
}
