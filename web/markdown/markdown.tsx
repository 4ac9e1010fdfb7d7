// Markdown that nobody vouches for. Its HTML stays text, only safe links are links, and no image loads unasked.

import "./markdown.css";
import { Image as ImageIcon } from "lucide-react";
import { lazy, memo, type ReactNode, Suspense, useState } from "react";
import ReactMarkdown, { type Components, type Options } from "react-markdown";
import remarkGfm from "remark-gfm";
import remarkMath from "remark-math";
import { CopyButton } from "../parts/copy-button.tsx";
import { blocksOf } from "./blocks.ts";
import { t } from "./strings.ts";

const Maths = lazy(() => import("./maths.tsx"));
const Coloured = lazy(() => import("./coloured.tsx"));

/** Parsing more than this at once would hold up the page, so such a block shows as it was written. */
const MAX_BLOCK_CHARACTERS = 30_000;
const PLUGINS: Options["remarkPlugins"] = [remarkGfm, [remarkMath, { singleDollarTextMath: false }]];
const LONE_FENCE = /^(`{3,})(\S*)[^\n`]*\n/;

function Link({ href = "", children }: { readonly href?: string; readonly children?: ReactNode }): ReactNode {
  if (!/^(https?|mailto):/i.test(href)) return children;
  return (
    <a href={href} title={href} target="_blank" rel="noreferrer">
      {children}
    </a>
  );
}

/** Its address could carry what the model has read, so even asking for it is the person's choice. */
function Picture({ src = "", alt = "" }: { readonly src?: string; readonly alt?: string }): ReactNode {
  const [wanted, setWanted] = useState<string>();
  if (!/^https?:/i.test(src) || !URL.canParse(src)) return alt;
  if (wanted === src) return <img src={src} alt={alt} referrerPolicy="no-referrer" />;
  return (
    <button
      type="button"
      className="button"
      title={src}
      onClick={(event) => {
        // It may stand inside a link.
        event.preventDefault();
        setWanted(src);
      }}
    >
      <ImageIcon />
      {t.loadImage(new URL(src).host)}
      {alt && <span className="muted">{alt}</span>}
    </button>
  );
}

const maths = (source: string, isBlock: boolean): ReactNode => (
  <Suspense fallback={<code>{source}</code>}>
    <Maths source={source} isBlock={isBlock} />
  </Suspense>
);

function CodeBlock({ code, language }: { readonly code: string; readonly language: string }): ReactNode {
  if (language === "math") return maths(code, true);
  return (
    <div className="code-block">
      <pre>
        <Suspense fallback={code}>{language ? <Coloured code={code} language={language} /> : code}</Suspense>
      </pre>
      <CopyButton text={code} />
    </div>
  );
}

const COMPONENTS: Components = {
  a: ({ href, children }) => <Link href={href}>{children}</Link>,
  img: ({ src, alt }) => <Picture src={src} alt={alt} />,
  input: ({ checked }) => <input type="checkbox" checked={checked} disabled aria-label={checked ? t.done : t.toDo} />,
  code: ({ className, children }) =>
    className?.includes("language-math") ? maths(String(children), false) : <code>{children}</code>,
  pre: ({ node }) => {
    const [code] = node?.children ?? [];
    if (code?.type !== "element") return null;
    const text = code.children.map((child) => (child.type === "text" ? child.value : "")).join("");
    return (
      <CodeBlock
        code={text.replace(/\n$/, "")}
        language={/language-([^,]+)/.exec(String(code.properties.className))?.[1] ?? ""}
      />
    );
  },
  table: ({ children }) => (
    <div className="table-holder" tabIndex={0}>
      <table>{children}</table>
    </div>
  ),
};

const Block = memo(({ text }: { readonly text: string }): ReactNode => {
  // A long listing that is still arriving needs no parser at all.
  const [opening, fence = "", language = ""] = LONE_FENCE.exec(text) ?? [];
  const code = opening && text.slice(opening.length).replace(new RegExp(`\\n${fence}\\s*$`), "");
  if (code && !code.includes(fence)) return <CodeBlock code={code} language={language} />;
  if (text.length > MAX_BLOCK_CHARACTERS) return <p className="verbatim">{text}</p>;
  return (
    <ReactMarkdown remarkPlugins={PLUGINS} components={COMPONENTS}>
      {text}
    </ReactMarkdown>
  );
});

export default function Markdown({ text }: { readonly text: string }): ReactNode {
  return (
    <div className="markdown">
      {blocksOf(text).map((block, index) => (
        <Block key={index} text={block} />
      ))}
    </div>
  );
}
