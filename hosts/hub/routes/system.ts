// The hub itself: its health, its figures, its document, its folders, and stopping it.

import { isAbsolute } from "node:path";
import { openApi } from "../openapi.ts";
import { type Module, route } from "../route.ts";
import * as shape from "../shapes.ts";
import { describeFolder } from "../workspaces.ts";

export const systemRoutes: Module = (hub) => [
  route("GET /api/health", { about: "Answer if the hub can reach its database", needs: "anyone" }, async () => {
    await hub.table.get("format");
    return { ok: true };
  }),

  route("GET /api/openapi.json", { about: "Give this document", needs: "person" }, () => openApi(hub.routes.values())),

  route("GET /api/metrics", { about: "Give figures in Prometheus's text format", needs: "operator" }, () => {
    const { counts, workspaces, jobs } = hub;
    const figures = {
      requests_total: counts.requests,
      refusals_total: counts.refusals,
      commits_total: counts.commits,
      slow_clients_total: counts.slowClients,
      streams: counts.streams,
      sockets: counts.sockets,
      open_rooms: workspaces.openRooms,
      working_jobs: jobs.workspaces.length,
      resident_memory_bytes: process.memoryUsage.rss(),
      cpu_seconds_total: Object.values(process.cpuUsage()).reduce((sum, each) => sum + each) / 1e6,
    };
    const lines = Object.entries(figures).map(
      ([name, value]) =>
        `# TYPE bothy_${name} ${name.endsWith("_total") ? "counter" : "gauge"}\nbothy_${name} ${value}\n`,
    );
    return new Response(lines.join(""), { headers: { "content-type": "text/plain; version=0.0.4" } });
  }),

  route(
    "POST /api/folders",
    {
      about: "Serve a folder of the hub's computer",
      needs: "operator",
      input: { path: shape.path.refine(isAbsolute, "it is not absolute") },
    },
    async ({ path }) => describeFolder(await hub.workspaces.addFolder(path)),
  ),

  route(
    "DELETE /api/folders/:id",
    { about: "Stop serving a folder", needs: "operator", input: { id: shape.id } },
    ({ id }) => hub.workspaces.removeFolder(id),
  ),

  route(
    "POST /api/stop",
    { about: "Shut the hub down cleanly", needs: "operator" },
    () => void setImmediate(() => hub.close()),
  ),
];
