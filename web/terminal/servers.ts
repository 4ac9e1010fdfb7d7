// The ports that guests listen on. Nothing announces one, so they are looked for while somebody is watching.

import { useEffect, useState } from "react";
import type { GuestServer } from "../../worker/app/terminals.ts";
import { engine } from "../engine.ts";
import { createStore } from "../store.ts";

const LOOK_MS = 1000;

export const previewedPort = createStore<number | undefined>(undefined);

export function useServers(isWatching: boolean): readonly GuestServer[] {
  const [json, setJson] = useState("[]");
  useEffect(() => {
    if (!isWatching) return undefined;
    const look = (): unknown =>
      !document.hidden &&
      engine.terminals.servers().then(
        (servers) => setJson(JSON.stringify(servers)),
        () => {},
      );
    const timer = setInterval(look, LOOK_MS);
    look();
    return () => clearInterval(timer);
  }, [isWatching]);
  return JSON.parse(json);
}
