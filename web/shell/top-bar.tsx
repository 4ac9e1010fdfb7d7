// The app's name, whether it is ready to work offline, and the theme.

import { CircleAlert, CircleCheck, LoaderCircle, Monitor, Moon, Sun } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { EnvironmentState } from "../../worker/app/engine.ts";
import { IconButton } from "../parts/icon-button.tsx";
import { useInstallation } from "./offline.ts";
import { applyTheme, storedTheme, THEMES } from "./theme.ts";

const THEME_ICONS = { system: Monitor, light: Sun, dark: Moon };

function readiness(environments: EnvironmentState | undefined, isKept: boolean): [ReactNode, string] {
  const spinner = <LoaderCircle className="spinning" />;
  if (environments?.state === "missing") return [<CircleAlert key="icon" />, "Environment missing"];
  if (environments?.state === "downloading") {
    const { message, done = 0, total = 1 } = environments.progress;
    return [spinner, `${message} ${Math.floor((100 * done) / total)}%`];
  }
  if (environments && isKept) return [<CircleCheck key="icon" className="added" />, "Ready offline"];
  return environments && !("serviceWorker" in navigator) ? [null, "Online only"] : [spinner, "Getting ready"];
}

export function TopBar({ environments }: { readonly environments?: EnvironmentState }): ReactNode {
  const { isKept, update } = useInstallation();
  const [theme, setTheme] = useState(storedTheme);
  const [icon, words] = readiness(environments, isKept);
  const nextTheme = (): void => {
    const next = THEMES[(THEMES.indexOf(theme) + 1) % THEMES.length] ?? "system";
    applyTheme(next);
    setTheme(next);
  };
  return (
    <header className="bar top-bar">
      <img src="icon.svg" alt="" width={20} height={20} />
      <h1>Bothy</h1>
      <span className="muted grow">Sample workspace</span>
      {update && (
        <button type="button" className="button" onClick={update}>
          Update and reload
        </button>
      )}
      <span className="row muted small">
        {icon}
        {words}
      </span>
      <IconButton icon={THEME_ICONS[theme]} label={`Theme: ${theme}`} onClick={nextTheme} />
    </header>
  );
}
