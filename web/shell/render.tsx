// Puts the app on the page. After a crash it drops the cached view and starts the screen again, with the same engine.

import "../parts/parts.css";
import { type ReactNode, useState } from "react";
import { createRoot } from "react-dom/client";
import { restoreOutbox } from "../chat/outbox.ts";
import { workspace } from "../engine.ts";
import { prepareDevice } from "../offline/device.ts";
import { Boundary } from "../parts/boundary.tsx";
import { closeOverlays } from "../parts/overlays.tsx";
import { toast } from "../parts/toasts.tsx";
import { workspaceName } from "../workspaces/switcher.tsx";
import { App } from "./app.tsx";
import { Crashed } from "./guarded.tsx";
import { t } from "./strings.ts";
import { resetView, restoreView } from "./view.ts";

/** A crash that comes back sooner than this is shown, not recovered from again. */
const CALM_MS = 10_000;

function Root(): ReactNode {
  const [recoveredAtMs, setRecoveredAtMs] = useState(0);
  const recover = (): void => {
    closeOverlays();
    resetView();
    if (Date.now() - recoveredAtMs < CALM_MS) return;
    setRecoveredAtMs(Date.now());
    toast(t.recovered);
  };
  return (
    <Boundary
      key={recoveredAtMs}
      onCrash={recover}
      fallback={(error, retry) => <Crashed error={error} onRetry={retry} />}
    >
      <App />
    </Boundary>
  );
}

export function render(element: HTMLElement): void {
  restoreView();
  restoreOutbox();
  workspaceName.set(workspace.name);
  prepareDevice();
  createRoot(element).render(<Root />);
}
