// The other tabs that have a workspace open, through a BroadcastChannel and Web Locks.

import type { Peers } from "../../worker/app/host.ts";
import { broadcast } from "./open-workspace.ts";
import { storageKeyOf } from "./workspace-list.ts";

const CLAIMS = "bothy/claim/";

export function tabsOf(workspace: string): Peers {
  const lockOf = (name: string): string => `${CLAIMS}${workspace}/${name}`;
  return {
    channel: broadcast(`${storageKeyOf(workspace)}/engines`),
    claim: (name) =>
      new Promise((answer) => {
        const ended = navigator.locks.request(lockOf(name), { ifAvailable: true }, (lock) => {
          if (!lock) return answer(undefined);
          return new Promise<void>((release) =>
            answer(async () => {
              release();
              await ended;
            }),
          );
        });
      }),
    whenFree: async (name) => await navigator.locks.request(lockOf(name), () => {}),
    isAnyClaimed: async () =>
      (await navigator.locks.query()).held?.some(({ name }) => name?.startsWith(CLAIMS)) ?? false,
  };
}
