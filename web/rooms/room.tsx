// A hub workspace's own page: its members and invitations, its agents' limits, and its storage.

import "../settings/settings.css";
import { LogOut, UserMinus, UserPlus } from "lucide-react";
import type { ReactNode } from "react";
import type { Invitation, Member, RoomDetails } from "../../worker/sync/api.ts";
import type { Role } from "../../worker/workspace/engine.ts";
import { workspace } from "../engine.ts";
import { useStore } from "../hooks.ts";
import { askText, choose, confirm } from "../parts/dialogs.tsx";
import { sizeOf } from "../parts/formats.tsx";
import { IconButton } from "../parts/icon-button.tsx";
import { attempt, toast } from "../parts/toasts.tsx";
import { Group, Item, OneOf } from "../settings/rows.tsx";
import { workspaceName } from "../workspaces/switcher.tsx";
import { shareWorkspace, showSecret } from "./actions.tsx";
import { Avatar } from "./avatar.tsx";
import { Devices, OnThisDevice } from "./devices.tsx";
import { linkTo } from "./hub.ts";
import { askRoom, sync, useRoom } from "./live.ts";
import { present } from "./presence.ts";
import { button } from "./row-button.tsx";
import { whereIs } from "./sidebar.tsx";
import { t } from "./strings.ts";

const ROLES = ["owner", "editor", "viewer"] as const;
const MODES = ["review", "automatic", "read-only"] as const;

async function invite(): Promise<void> {
  const choices = [
    { value: "viewer", label: t.viewer },
    { value: "editor", label: t.editor, tone: "primary" },
  ] as const;
  const role = await choose<Role>(t.invite, t.inviteAbout, choices);
  if (!role) return;
  const { code } = await askRoom<Invitation>("POST invitations", { role });
  await showSecret(t.invitation, t.invitationAbout, linkTo(code));
}

async function remove({ person, name }: Member): Promise<void> {
  if (await confirm(t.removeNamed(name), t.removeAbout, t.remove)) await askRoom("DELETE members/:person", { person });
}

async function leave(): Promise<void> {
  if (await confirm(t.leave, t.leaveAbout, t.leave)) await askRoom("POST leave");
}

function Members({ members, isOwner }: { readonly members: readonly Member[]; readonly isOwner: boolean }): ReactNode {
  const here = useStore(present);
  const withdraw = (): Promise<void> => askRoom("DELETE invitations").then(() => toast(t.withdrawn));
  const action = isOwner && (
    <>
      {button(t.withdraw, withdraw, "quiet")}
      <button type="button" className="button primary" onClick={() => attempt(invite)}>
        <UserPlus />
        {t.invite}
      </button>
    </>
  );
  return (
    <Group title={t.members} action={action}>
      {members.map((member) => {
        const { person, name, role } = member;
        const isMe = name === workspace.hub?.member;
        const place = here.findLast((each) => each.person === person);
        const whereabouts = place ? whereIs(place) : t.isAway;
        return (
          <Item key={person} icon={<Avatar name={name} />} label={name} about={isMe ? t.you : whereabouts}>
            {isOwner ? (
              <select
                className="field"
                aria-label={t.roleOf(name)}
                value={role}
                onChange={({ target }) =>
                  attempt(() => askRoom("POST members/:person", { person, role: target.value }))
                }
              >
                {ROLES.map((each) => (
                  <option key={each} value={each}>
                    {t[each]}
                  </option>
                ))}
              </select>
            ) : (
              <span className="tag">{t[role]}</span>
            )}
            {isMe && <IconButton icon={LogOut} label={t.leave} onClick={() => attempt(leave)} />}
            {!isMe && isOwner && (
              <IconButton icon={UserMinus} label={t.removeNamed(name)} onClick={() => attempt(() => remove(member))} />
            )}
          </Item>
        );
      })}
    </Group>
  );
}

function Agents({
  room: { mode, cap, spent },
  isOwner,
}: {
  readonly room: RoomDetails;
  readonly isOwner: boolean;
}): ReactNode {
  const setCap = (): Promise<void> =>
    askText({ title: t.cap, label: t.tokensAMonth, action: t.change, initial: String(cap.tokens) }, (typed) =>
      askRoom("POST room", { cap: { ...cap, tokens: Number(typed.replace(/[\s,]/g, "")) } }),
    );
  return (
    <Group title={t.agents} about={t.agentsAbout}>
      {isOwner ? (
        <OneOf
          label={t.mode}
          choices={MODES}
          nameOf={(each) => t[each]}
          value={mode}
          onChange={(each) => attempt(() => askRoom("POST room", { mode: each }))}
        />
      ) : (
        <Item label={t.mode}>{t[mode]}</Item>
      )}
      <Item label={t.cap} about={t.spent(spent.tokens, cap.tokens)}>
        <progress aria-label={t.cap} value={spent.tokens} max={cap.tokens || 1} />
        {isOwner && button(t.change, setCap)}
      </Item>
    </Group>
  );
}

function Storage({ room, isOwner }: { readonly room: RoomDetails; readonly isOwner: boolean }): ReactNode {
  const free = (): Promise<void> =>
    askText({ title: t.freeOld, label: t.daysToKeep, hint: t.freeAbout, action: t.free, initial: "90" }, (days) =>
      askRoom("POST gc", { keepDays: Number(days) }),
    );
  const erase = (): Promise<void> =>
    askText({ title: t.deleteRoom, label: t.typeName(room.name), hint: t.deleteAbout, action: t.delete }, (name) =>
      askRoom("DELETE room", { name }),
    );
  return (
    <Group title={t.storage}>
      <Item label={t.holds(sizeOf(room.sizeBytes), sizeOf(room.maxBytes))} about={t.holdsAbout}>
        {isOwner && button(t.freeOld, free)}
      </Item>
      {isOwner && (
        <Item label={t.deleteRoom} about={t.deleteAbout}>
          {button(t.delete, erase, "danger")}
        </Item>
      )}
    </Group>
  );
}

function RoomGroups(): ReactNode {
  const room = useRoom();
  const isOwner = room?.members.find(({ name }) => name === workspace.hub?.member)?.role === "owner";
  return (
    useStore(sync).connection !== "refused" &&
    room && (
      <>
        <Members members={room.members} isOwner={isOwner} />
        <Agents room={room} isOwner={isOwner} />
        <Storage room={room} isOwner={isOwner} />
      </>
    )
  );
}

export default function Room(): ReactNode {
  return (
    <div className="scroll settings">
      <div className="page">
        <header>
          <h1>{useStore(workspaceName)}</h1>
        </header>
        {workspace.hub?.kind === "room" ? (
          <RoomGroups />
        ) : (
          <Group title={t.members}>
            <Item label={t.onlyYou} about={t.shareAbout}>
              {button(t.share, shareWorkspace, "primary")}
            </Item>
          </Group>
        )}
        <OnThisDevice />
        <Devices />
      </div>
    </div>
  );
}
