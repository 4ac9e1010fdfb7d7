// Every module that adds routes to the API.

import type { Module } from "./route.ts";
import { accountRoutes } from "./routes/accounts.ts";
import { channelRoutes } from "./routes/channel.ts";
import { crewRoutes } from "./routes/crew.ts";
import { engineRoutes } from "./routes/engine.ts";
import { gitRoutes } from "./routes/git.ts";
import { roomRoutes } from "./routes/rooms.ts";
import { shareRoutes } from "./routes/share.ts";
import { syncRoutes } from "./routes/sync.ts";
import { systemRoutes } from "./routes/system.ts";
import { windowRoutes } from "./routes/windows.ts";

export const MODULES: readonly Module[] = [
  systemRoutes,
  accountRoutes,
  roomRoutes,
  shareRoutes,
  syncRoutes,
  channelRoutes,
  windowRoutes,
  engineRoutes,
  gitRoutes,
  crewRoutes,
];
