// Starts the engine, and then the screen.

import "./tokens.css";
import "./parts/parts.css";
import { createRoot } from "react-dom/client";
import { ConnectionContext, connectToWorker } from "./engine.ts";
import { App } from "./shell/app.tsx";
import { Boundary, Failed } from "./shell/failed.tsx";
import { applyTheme, storedTheme } from "./shell/theme.ts";

const INSECURE = "Browsers keep a workspace only for a secure address. Open Bothy over https, or at localhost.";

applyTheme(storedTheme());
const root = createRoot(document.getElementById("root") as HTMLElement);
root.render(<p className="empty">Opening the workspace…</p>);

(isSecureContext ? connectToWorker("sample") : Promise.reject(new Error(INSECURE))).then(
  (connection) =>
    root.render(
      <Boundary>
        <ConnectionContext value={connection}>
          <App />
        </ConnectionContext>
      </Boundary>,
    ),
  (error: Error) => root.render(<Failed message={error.message} />),
);
