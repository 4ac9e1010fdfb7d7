// A hub workspace's own page: its members and invitations, its agents' limits, and the person's devices.

import "../settings/settings.css";
import { LogOut, MonitorSmartphone, UserMinus, UserPlus } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Device, Invitation, Me, Member, RoomDetails } from "../../worker/sync/api.ts";
import type { Role } from "../../worker/workspace/engine.ts";
import { workspace } from "../engine.ts";
import { useAnswer, useStore } from "../hooks.ts";
import { askText, choose, confirm } from "../parts/dialogs.tsx";
import { sizeOf, When } from "../parts/formats.tsx";
import { IconButton } from "../parts/icon-button.tsx";
import { attempt, toast } from "../parts/toasts.tsx";
import { Group, Item, OneOf } from "../settings/rows.tsx";
import { workspaceName } from "../workspaces/switcher.tsx";
import { shareWorkspace, showSecret } from "./actions.tsx";
import { Avatar } from "./avatar.tsx";
import { linkTo } from "./hub.ts";
import { askRoom, hub, sync, useRoom } from "./live.ts";
import { present } from "./presence.ts";
import { whereIs } from "./sidebar.tsx";
import { t } from "./strings.ts";

const ROLES = ["owner", "editor", "viewer"] as const;
const MODES = ["review", "automatic", "read-only"] as const;

const button = (label: string, run: () => unknown, tone = ""): ReactNode => (
  <button type="button" className={`button ${tone}`} onClick={() => attempt(run)}>
    {label}
  </button>
);

async function invite(): Promise<void> {
  const choices = [
    { value: "viewer", label: t.viewer },
    { value: "editor", label: t.editor, tone: "primary" },
  ] as const;
  const role = await choose<Role>(t.invite, t.inviteAbout, choices);
  if (role)
    await showSecret(
      t.invitation,
      t.invitationAbout,
      linkTo((await askRoom<Invitation>("POST invitations", { role })).code),
    );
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
        return (
          <Item
            key={person}
            icon={<Avatar name={name} />}
            label={name}
            about={isMe ? t.you : place ? whereIs(place) : t.isAway}
          >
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

function Devices(): ReactNode {
  const [changes, setChanges] = useState(0);
  const ask = (): Promise<[Device[], Me] | undefined> =>
    Promise.all([hub().call<Device[]>("GET /api/devices"), hub().call<Me>("GET /api/me")]).catch(() => undefined);
  const [devices = [], me] = useAnswer(ask, changes, ({ type }) => type === "room") ?? [];
  const refresh = (): void => setChanges(changes + 1);
  const add = async (): Promise<void> => {
    await showSecret(t.addDevice, t.addDeviceAbout, linkTo((await hub().call<Invitation>("POST /api/devices")).code));
    refresh();
  };
  const replaceCode = async (current?: string): Promise<void> => {
    const { recoveryCode } = await hub().call<{ recoveryCode: string }>("POST /api/recovery-code", { current });
    refresh();
    showSecret(t.recoveryCode, t.recoveryAbout, recoveryCode);
  };
  const renew = async (): Promise<void> => {
    const hasIt = await choose(t.recoveryCode, t.renewAbout, [
      { value: false, label: t.lackCode },
      { value: true, label: t.haveCode, tone: "primary" },
    ]);
    if (hasIt) await askText({ title: t.recoveryCode, label: t.currentCode, action: t.renew }, replaceCode);
    else if (hasIt === false) await replaceCode();
  };
  const formerUntil = me?.formerCodeUntilMs && new Date(me.formerCodeUntilMs);
  return (
    <Group title={t.devices} action={button(t.addDevice, add)}>
      {devices.toReversed().map(({ id, name, timeMs }) => (
        <Item key={id} icon={<MonitorSmartphone />} label={name} about={<When time={new Date(timeMs).toISOString()} />}>
          {id === me?.device ? (
            <span className="tag">{t.thisDevice}</span>
          ) : (
            button(t.signOut, () => hub().call("DELETE /api/devices/:id", { id }).then(refresh), "quiet")
          )}
        </Item>
      ))}
      <Item label={t.recoveryCode} about={formerUntil ? t.formerCode(formerUntil) : t.recoveryShort}>
        {button(t.renew, renew)}
      </Item>
    </Group>
  );
}

function OnThisDevice(): ReactNode {
  const { connection, pending, problem } = useStore(sync);
  const [state, setState] = useState<"on" | "off" | "fetching">();
  const keepsAll = useAnswer(
    async () => (await hub().status()).keepsAll,
    "",
    () => false,
  );
  const keep = async (isWanted: boolean): Promise<void> => {
    setState(isWanted ? "fetching" : "off");
    await hub()
      .keepOffline(isWanted)
      .finally(() => setState(isWanted ? "on" : "off"));
  };
  const about = { connecting: t.connecting, online: t.onlineAbout, offline: t.offlineAbout, refused: t.refusedAbout }[
    connection
  ];
  return (
    <Group title={t.sync}>
      <Item label={pending > 0 ? t.changesWait(pending) : t.nothingWaits} about={problem ?? about} />
      <Item label={t.keepOffline} about={state === "fetching" ? t.fetching : t.keepOfflineAbout}>
        <input
          type="checkbox"
          aria-label={t.keepOffline}
          checked={state ? state !== "off" : Boolean(keepsAll)}
          onChange={({ target }) => attempt(() => keep(target.checked))}
        />
      </Item>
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
