// A part of the screen that loads on demand, and whose crash leaves the rest working.

import { TriangleAlert } from "lucide-react";
import { type ReactNode, Suspense } from "react";
import { embedder } from "../engine.ts";
import { Boundary } from "../parts/boundary.tsx";
import { Empty, Loading } from "../parts/empty.tsx";
import { words } from "../parts/strings.ts";
import { t } from "./strings.ts";

export function Crashed({ error, onRetry }: { readonly error: unknown; readonly onRetry: () => void }): ReactNode {
  return (
    <div className="column crashed" role="alert">
      <Empty icon={TriangleAlert} title={t.crashed} about={t.crashedAbout}>
        <code>{String(error)}</code>
        <div className="row">
          <button type="button" className="button primary" onClick={onRetry}>
            {words.tryAgain}
          </button>
          <button type="button" className="button" onClick={() => (embedder ? embedder.open() : location.reload())}>
            {words.reload}
          </button>
        </div>
      </Empty>
    </div>
  );
}

export function Guarded({ children }: { readonly children: ReactNode }): ReactNode {
  return (
    <Boundary fallback={(error, retry) => <Crashed error={error} onRetry={retry} />}>
      <Suspense fallback={<Loading />}>{children}</Suspense>
    </Boundary>
  );
}
