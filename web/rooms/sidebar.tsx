// The sidebar's part for a workspace that a hub has: its pages, who is here, and how sync stands.

import "./rooms.css";
import { CloudAlert, CloudCheck, CloudOff, CloudUpload } from "lucide-react";
import type { ReactNode } from "react";
import { cellName } from "../../worker/sheets/address.ts";
import type { Notice, Presence } from "../../worker/sync/api.ts";
import { nameOf } from "../../worker/workspace/paths.ts";
import { workspace } from "../engine.ts";
import { useEvents, useStore } from "../hooks.ts";
import { goTo } from "../shell/shell-commands.tsx";
import { PageLink } from "../shell/sidebar.tsx";
import { openFile, view } from "../shell/view.ts";
import { Avatar } from "./avatar.tsx";
import { followHub, hasUnread, sync, useRoomAnswer } from "./live.ts";
import { present } from "./presence.ts";
import { t } from "./strings.ts";

const MAX_FACES = 7;

followHub();

const labelOf = ({ cell }: Presence): string | undefined => cell && cellName(cell.row, cell.column);

export const whereIs = (each: Presence): string =>
  each.path === undefined
    ? t.isHere
    : (each.isEditing ? t.isEditing : t.isIn)([nameOf(each.path), labelOf(each)].filter(Boolean).join(" "));

function Faces(): ReactNode {
  const people = [...new Map(useStore(present).map((each) => [each.name, each])).values()];
  const follow = ({ path, cell }: Presence): void =>
    path === undefined
      ? goTo("room")
      : openFile(path, cell && { part: `'${cell.sheet.replaceAll("'", "''")}'!${cellName(cell.row, cell.column)}` });
  return (
    people.length > 0 && (
      <div className="row faces">
        {people.slice(0, MAX_FACES).map((each) => (
          <button
            key={each.name}
            type="button"
            aria-label={`${each.name}: ${whereIs(each)}`}
            title={`${each.name}: ${whereIs(each)}`}
            onClick={() => follow(each)}
          >
            <Avatar name={each.name} />
          </button>
        ))}
        {people.length > MAX_FACES && <small className="muted">+{people.length - MAX_FACES}</small>}
      </div>
    )
  );
}

export function HubLinks(): ReactNode {
  const unread = useRoomAnswer<{ notices: Notice[] }>("GET notices", "notice")?.notices.filter(({ isRead }) => !isRead);
  const isRoom = workspace.hub?.kind === "room";
  const isNew = useStore(hasUnread) && view.get().active !== "channel";
  useEvents(
    (event) => event.type === "channel" && event.isNew && view.get().active !== "channel" && hasUnread.set(true),
  );
  return (
    <>
      {isRoom && (
        <PageLink page="channel">{isNew && <span className="dot" role="img" aria-label={t.newMessages} />}</PageLink>
      )}
      <PageLink page="notices">{Boolean(unread?.length) && <span className="badge">{unread?.length}</span>}</PageLink>
      <PageLink page="room" />
      <Faces />
    </>
  );
}

export function SyncLine(): ReactNode {
  const { connection, pending, problem, role } = useStore(sync);
  let Icon = CloudCheck;
  let tone = "accent";
  let label = role === "viewer" ? t.viewOnly : t.synced;
  if (connection === "refused") [Icon, tone, label] = [CloudAlert, "removed", t.refused];
  else if (connection === "offline")
    [Icon, tone, label] = [CloudOff, "warning", pending > 0 ? t.offlineWith(pending) : t.offline];
  else if (problem) [Icon, tone, label] = [CloudAlert, "warning", t.stuck];
  else if (pending > 0 || connection === "connecting")
    [Icon, tone, label] = [CloudUpload, "", pending > 0 ? t.changesWait(pending) : t.connecting];
  return (
    <button type="button" className="link-row muted small" title={problem} onClick={() => goTo("room")}>
      <span className={`row ${tone}`}>
        <Icon />
      </span>
      <span className="grow">{label}</span>
    </button>
  );
}
