// What must be said across the whole screen: a folder that can no longer be reached, and a new version.

import { FolderLock, Sparkles } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { engine, workspace } from "../engine.ts";
import { useEvents, useStore } from "../hooks.ts";
import { attempt, lastFailure } from "../parts/toasts.tsx";
import { askForAccess } from "../workspaces/folder-access.ts";
import { checkFolder, device } from "./device.ts";
import { t } from "./strings.ts";

/** Work in another workspace's tab sends no event here. */
const BUSY_CHECK_MS = 1000;

function Update({ update }: { readonly update: () => void }): ReactNode {
  const [isBusy, setIsBusy] = useState(true);
  const [isPutOff, setIsPutOff] = useState(false);
  useEffect(() => {
    const check = (): unknown => engine.isBusy().then(setIsBusy);
    check();
    const timer = setInterval(check, BUSY_CHECK_MS);
    return () => clearInterval(timer);
  }, []);
  if (isPutOff) return null;
  return (
    <div className="notice calm banner" role="status">
      <Sparkles />
      <p>
        {t.update} {isBusy && t.updateWaits}
      </p>
      <button
        type="button"
        className="button primary"
        disabled={isBusy}
        onClick={async () => (await engine.isBusy()) || update()}
      >
        {t.updateNow}
      </button>
      <button type="button" className="button quiet" onClick={() => setIsPutOff(true)}>
        {t.later}
      </button>
    </div>
  );
}

/** Leaving the page would stop what runs in it, so the browser asks first. */
function useLeavingGuard(): void {
  const [isWorking, setIsWorking] = useState(false);
  useEvents((event) => event.type === "working" && setIsWorking(event.isWorking));
  useEffect(() => {
    const ask = (event: Event): void => event.preventDefault();
    if (isWorking) addEventListener("beforeunload", ask);
    return () => removeEventListener("beforeunload", ask);
  }, [isWorking]);
}

export function Banners(): ReactNode {
  const { update, hasLapsed } = useStore(device);
  const { folder } = workspace;
  useLeavingGuard();
  useEffect(
    () =>
      lastFailure.subscribe(
        () => Object(lastFailure.get()).code === "folder-lapsed" && !device.get().hasLapsed && checkFolder(),
      ),
    [],
  );
  return (
    <>
      {hasLapsed && folder && (
        <div className="notice banner" role="alert">
          <FolderLock />
          <p>{t.lapsed(folder.name)}</p>
          <button
            type="button"
            className="button primary"
            onClick={() => attempt(() => askForAccess(folder).then(checkFolder))}
          >
            {t.allow}
          </button>
        </div>
      )}
      {update && <Update update={update} />}
    </>
  );
}
