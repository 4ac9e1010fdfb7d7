// A model's Markdown. Its HTML stays text, and an image becomes a link, so that nothing loads unasked.

import type { ReactNode } from "react";
import ReactMarkdown, { type Components } from "react-markdown";

function Link({ href, children }: { readonly href?: string; readonly children?: ReactNode }): ReactNode {
  if (!/^(https?|mailto):/i.test(href ?? "")) return children;
  return (
    <a href={href} title={href} target="_blank" rel="noreferrer">
      {children}
    </a>
  );
}

const COMPONENTS: Components = { a: Link, img: ({ src, alt }) => <Link href={src}>{alt || "Image"}</Link> };

export default function Markdown({ text }: { readonly text: string }): ReactNode {
  return <ReactMarkdown components={COMPONENTS}>{text}</ReactMarkdown>;
}
