// Whether a conversation is muted, and the action that changes that.

import { Bell, BellOff, type LucideIcon } from "lucide-react";
import type { Action } from "../parts/menus.tsx";
import { askRoom } from "./live.ts";
import { t } from "./strings.ts";

export function muteAction(
  conversation: string,
  muted: readonly string[] = [],
): Action & { readonly icon: LucideIcon } {
  const isMuted = muted.includes(conversation);
  return {
    label: isMuted ? t.unmute : t.mute,
    icon: isMuted ? BellOff : Bell,
    run: () => askRoom("POST notices/mute", { conversation, isMuted: !isMuted }),
  };
}
