// Says at a glance whether the workspace would work with no network, and whether the browser has agreed to keep it.

import { CircleCheck, CloudDownload, CloudOff, type LucideIcon, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { workspace } from "../engine.ts";
import { useStore } from "../hooks.ts";
import { type Section, showSettings } from "../settings/section.ts";
import { device } from "./device.ts";
import { t } from "./strings.ts";

function line(Icon: LucideIcon, tone: string, label: string, section: Section, title?: string): ReactNode {
  return (
    <button type="button" className="link-row muted small" title={title} onClick={() => showSettings(section)}>
      <span className={`row ${tone}`}>
        <Icon />
      </span>
      <span className="grow">{label}</span>
    </button>
  );
}

export function OfflineStatus({ children }: { readonly children?: ReactNode }): ReactNode {
  const { isAppKept, isOnline, isPersistent, readiness } = useStore(device);
  let status = line(CloudDownload, "", t.preparing, "environments");
  if (isAppKept === false) status = line(TriangleAlert, "warning", t.notKept, "status");
  else if (readiness === "lacking") status = line(TriangleAlert, "warning", t.partly, "environments");
  else if (isAppKept && readiness === "kept") {
    status = isOnline
      ? line(CircleCheck, "accent", t.ready, "environments")
      : line(CloudOff, "", t.offline, "environments");
  }
  return (
    <div className="device-status">
      {children}
      {status}
      {isPersistent === false &&
        !workspace.folder &&
        !workspace.hub &&
        line(TriangleAlert, "warning", t.notPersistent, "storage", t.notPersistentAbout)}
    </div>
  );
}
