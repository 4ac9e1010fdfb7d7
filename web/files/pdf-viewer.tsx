// Shows a PDF. Only the pages in sight are drawn, and each has its text for a screen reader.

import { useVirtualizer } from "@tanstack/react-virtual";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { getDocumentProxy } from "unpdf";
import { Loading } from "../parts/empty.tsx";
import { Unavailable, useBytes, ViewerBar } from "./viewer-parts.tsx";
import { t } from "./viewer-strings.ts";
import type { ViewerProps } from "./viewers.ts";

type Pdf = Awaited<ReturnType<typeof getDocumentProxy>>;

const DRAWN_WIDTH_PIXELS = 1700;
const MAX_DRAWN_HEIGHT_PIXELS = 8000;
const USUAL_PAGE_PIXELS = 1000;

function Page({ pdf, number }: { readonly pdf: Pdf; readonly number: number }): ReactNode {
  const holder = useRef<HTMLDivElement>(null);
  const [text, setText] = useState("");
  useEffect(() => {
    const draw = async (): Promise<void> => {
      const page = await pdf.getPage(number);
      const { width, height } = page.getViewport({ scale: 1 });
      const viewport = page.getViewport({
        scale: Math.min(DRAWN_WIDTH_PIXELS / width, MAX_DRAWN_HEIGHT_PIXELS / height),
      });
      const canvas = Object.assign(document.createElement("canvas"), {
        width: viewport.width,
        height: viewport.height,
      });
      holder.current?.replaceChildren(canvas);
      await page.render({ canvas, viewport }).promise;
      setText((await page.getTextContent()).items.map((item) => ("str" in item ? item.str : "")).join(" "));
    };
    draw().catch(() => holder.current?.replaceChildren(t.damaged));
  }, [pdf, number]);
  return (
    <section aria-label={t.page(number)}>
      <div ref={holder} className="pdf-page" />
      <p className="unseen">{text}</p>
    </section>
  );
}

function Pages({ pdf }: { readonly pdf: Pdf }): ReactNode {
  const scroller = useRef<HTMLDivElement>(null);
  const list = useVirtualizer({
    count: pdf.numPages,
    getScrollElement: () => scroller.current,
    estimateSize: () => USUAL_PAGE_PIXELS,
  });
  return (
    <div ref={scroller} className="scroll pdf" data-workplace tabIndex={0}>
      <div style={{ height: list.getTotalSize() }}>
        {list.getVirtualItems().map(({ index, start }) => (
          <div key={index} ref={list.measureElement} data-index={index} className="placed" style={{ top: start }}>
            <Page pdf={pdf} number={index + 1} />
          </div>
        ))}
      </div>
    </div>
  );
}

export default function PdfViewer({ path }: ViewerProps): ReactNode {
  const bytes = useBytes(path);
  const [pdf, setPdf] = useState<Pdf | null>();
  useEffect(() => {
    setPdf(undefined);
    // The reader takes the bytes for its own.
    const opening = bytes && getDocumentProxy(bytes.slice(), { verbosity: 0 }).catch(() => null);
    opening?.then(setPdf);
    return () => void opening?.then((opened) => opened?.loadingTask.destroy());
  }, [bytes]);
  const isUnavailable = bytes === null || pdf === null;
  return (
    <>
      <ViewerBar path={path}>{pdf && <span className="tag">{t.pages(pdf.numPages)}</span>}</ViewerBar>
      {isUnavailable && <Unavailable path={path} why={bytes ? "damaged" : "missing"} />}
      {!isUnavailable && (pdf ? <Pages pdf={pdf} /> : <Loading />)}
    </>
  );
}
