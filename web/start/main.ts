// The page's first script: it shows the landing page, or loads the app and says so when that goes wrong.

import "../tokens.css";
import "./start.css";
import { language } from "../language.ts";
import { followTheme } from "../theme.ts";
import { addressOf, goToStartPage, wantedWorkspace } from "./address.ts";
import { button, element, logo, reloadButton, root, showMessage } from "./elements.ts";
import { showLanding } from "./landing.ts";
import { t } from "./strings.ts";

const PATIENCE_MS = 20_000;

async function open(id: string): Promise<void> {
  history.replaceState(null, "", addressOf(id));
  root.replaceChildren(element("main", "start-message", element("div", "empty opening", logo(), t.opening)));
  const slow = setTimeout(() => showMessage(t.slow, t.slowAbout, reloadButton()), PATIENCE_MS);
  try {
    const [, { render }] = await Promise.all([
      import("./open.ts").then(({ openWorkspace }) => openWorkspace(id, () => clearTimeout(slow))),
      import("../shell/render.tsx"),
    ]);
    render(root);
  } catch (error) {
    const detail = element("code", "muted", (error as Error).message);
    showMessage(t.failed, t.failedAbout, detail, reloadButton(), button("quiet", t.startPage, goToStartPage));
  }
  clearTimeout(slow);
}

function followLanguage(): void {
  document.documentElement.lang = language.get();
}

followTheme();
followLanguage();
language.subscribe(followLanguage);
addEventListener("hashchange", () => location.reload());

const given = new URLSearchParams(location.hash.slice(1));
const wanted = wantedWorkspace();
if (!isSecureContext) showMessage(t.insecure, t.insecureAbout);
else if (given.has("token") || given.has("join")) {
  // Neither should stay in the address bar, or in the browser's history.
  history.replaceState(null, "", location.pathname + location.search);
  import("../rooms/arrive.ts").then(async ({ arrive }) => {
    const id = await arrive(given);
    if (id) open(id);
  });
} else if (wanted) open(wanted);
else showLanding(open);
