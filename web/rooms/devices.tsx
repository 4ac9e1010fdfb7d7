// The person's devices and recovery code, and what this device keeps and has yet to send.

import { MonitorSmartphone } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Device, Invitation, Me } from "../../worker/sync/api.ts";
import { useAnswer, useStore } from "../hooks.ts";
import { askText, choose } from "../parts/dialogs.tsx";
import { When } from "../parts/formats.tsx";
import { attempt } from "../parts/toasts.tsx";
import { Group, Item } from "../settings/rows.tsx";
import { showSecret } from "./actions.tsx";
import { linkTo } from "./hub.ts";
import { hub, sync } from "./live.ts";
import { button } from "./row-button.tsx";
import { t } from "./strings.ts";

export function Devices(): ReactNode {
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

export function OnThisDevice(): ReactNode {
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
