// Copies text, and shows for a moment that it has.

import { Check, Copy } from "lucide-react";
import { type ReactNode, useState } from "react";
import { IconButton } from "./icon-button.tsx";
import { words } from "./strings.ts";
import { attempt } from "./toasts.tsx";

const SHOWN_MS = 1500;

export function CopyButton({ text }: { readonly text: string }): ReactNode {
  const [isCopied, setIsCopied] = useState(false);
  const copy = async (): Promise<void> => {
    await navigator.clipboard.writeText(text);
    setIsCopied(true);
    setTimeout(() => setIsCopied(false), SHOWN_MS);
  };
  return (
    <IconButton
      icon={isCopied ? Check : Copy}
      label={isCopied ? words.copied : words.copy}
      onClick={() => attempt(copy)}
    />
  );
}
