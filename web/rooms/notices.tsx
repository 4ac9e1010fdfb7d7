// The runs that have ended or wait for the person, newest first.

import { Bell, CircleAlert, CircleCheck, CircleHelp } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { CHANNEL, isChannelRun, type Notice } from "../../worker/sync/api.ts";
import { Empty, Loading } from "../parts/empty.tsx";
import { When } from "../parts/formats.tsx";
import { IconButton } from "../parts/icon-button.tsx";
import { attempt } from "../parts/toasts.tsx";
import { askRoom, showRun, useRoomAnswer } from "./live.ts";
import { muteAction } from "./mute.ts";
import { t } from "./strings.ts";

const ICONS = {
  done: <CircleCheck className="accent" />,
  waits: <CircleHelp className="warning" />,
  failed: <CircleAlert className="removed" />,
};

export default function Notices({ isActive }: { readonly isActive: boolean }): ReactNode {
  const inbox = useRoomAnswer<{ notices: Notice[]; muted: string[] }>("GET notices", "notice");
  const [permission, setPermission] = useState(globalThis.Notification?.permission);
  const hasUnread = inbox?.notices.some(({ isRead }) => !isRead);
  useEffect(() => void (isActive && hasUnread && askRoom("POST notices/read").catch(() => {})), [isActive, hasUnread]);
  const allow = permission === "default" && (
    <button type="button" className="button" onClick={() => Notification.requestPermission().then(setPermission)}>
      {t.notifyMe}
    </button>
  );
  if (inbox === undefined) return <Loading />;
  if (!inbox?.notices.length)
    return (
      <Empty icon={Bell} title={t.noNotices} about={t.noNoticesAbout}>
        {allow}
      </Empty>
    );
  return (
    <div className="scroll">
      <div className="page">
        <header className="row">
          <h1 className="grow">{t.notices}</h1>
          {allow}
        </header>
        <div className="card">
          {inbox.notices.map(({ id, run, title, state, timeMs }) => {
            const { label, icon, run: toggle } = muteAction(isChannelRun(run) ? CHANNEL : run, inbox.muted);
            return (
              <div key={id} className="item">
                {ICONS[state]}
                <p>
                  {title}
                  <small>
                    {t[state]} · <When time={new Date(timeMs).toISOString()} />
                  </small>
                </p>
                <button type="button" className="button quiet" onClick={() => showRun(run)}>
                  {t.show}
                </button>
                <IconButton icon={icon} label={label} onClick={() => attempt(toggle)} />
              </div>
            );
          })}
        </div>
      </div>
    </div>
  );
}
