// TeX, set by KaTeX. It is not trusted, so it can make no link, image or attribute.

import "katex/dist/katex.min.css";
import katex from "katex";
import { type ReactNode, useLayoutEffect, useRef } from "react";

const MAX_SIZE_EMS = 20;

export default function Maths({ source, isBlock }: { readonly source: string; readonly isBlock: boolean }): ReactNode {
  const holder = useRef<HTMLSpanElement>(null);
  useLayoutEffect(() => {
    const element = holder.current as HTMLElement;
    try {
      katex.render(source, element, { displayMode: isBlock, trust: false, strict: false, maxSize: MAX_SIZE_EMS });
    } catch {
      // It is wrong, or has not all arrived.
      element.textContent = source;
    }
  }, [source, isBlock]);
  return <span ref={holder} className={isBlock ? "maths-block" : undefined} tabIndex={isBlock ? 0 : undefined} />;
}
