// The tabs that are no files. All but the first load when they are opened.

import {
  AppWindow,
  Bell,
  Bot,
  GitBranch,
  HistoryIcon,
  House,
  Inbox,
  type LucideIcon,
  MessagesSquare,
  Search,
  Settings,
  Trash2,
  Users,
} from "lucide-react";
import type { ComponentType } from "react";
import { lazy } from "../parts/lazy.tsx";
import type { PageName } from "./view.ts";
import { Welcome } from "./welcome.tsx";

interface Page {
  readonly icon: LucideIcon;
  readonly keys?: string;
  readonly Screen: ComponentType<{ readonly isActive: boolean }>;
}

export const PAGES: Readonly<Record<PageName, Page>> = {
  welcome: { icon: House, Screen: Welcome },
  inbox: { icon: Inbox, keys: "Mod+Shift+Y", Screen: lazy(() => import("../review/inbox.tsx")) },
  history: { icon: HistoryIcon, keys: "Mod+Shift+H", Screen: lazy(() => import("../history/timeline.tsx")) },
  git: { icon: GitBranch, Screen: lazy(() => import("../git/source-control.tsx")) },
  search: { icon: Search, keys: "Mod+Shift+F", Screen: lazy(() => import("../files/search.tsx")) },
  channel: { icon: MessagesSquare, Screen: lazy(() => import("../rooms/channel.tsx")) },
  notices: { icon: Bell, Screen: lazy(() => import("../rooms/notices.tsx")) },
  room: { icon: Users, Screen: lazy(() => import("../rooms/room.tsx")) },
  trash: { icon: Trash2, Screen: lazy(() => import("../files/trash.tsx")) },
  settings: { icon: Settings, keys: "Mod+,", Screen: lazy(() => import("../settings/settings.tsx")) },
  agents: { icon: Bot, Screen: lazy(() => import("../crew/agents.tsx")) },
  preview: { icon: AppWindow, Screen: lazy(() => import("../preview/preview.tsx")) },
};
