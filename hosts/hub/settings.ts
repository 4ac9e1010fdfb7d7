// The hub's own limits, from the `hub` key of the user's settings.

import { z } from "zod";

const positive = z.int().positive();

export const HUB_SETTINGS = z
  .strictObject({
    maxStreams: positive.default(200),
    maxSockets: positive.default(2000),
    streamMaxAgeSeconds: z.number().positive().max(86_400).default(1800),
    heartbeatSeconds: z.number().positive().max(30).default(15),
    maxBodyBytes: positive.default(64 * 2 ** 20),
    maxQueuedBytes: positive.default(4 * 2 ** 20),
    requestsPerSecond: positive.default(1000),
    maxRuns: positive.default(8),
    monthlyTokens: positive.default(20_000_000),
    maxRoomBytes: positive.default(10e9),
    membersCreateRooms: z.boolean().default(false),
  })
  .prefault({});

export type HubSettings = z.output<typeof HUB_SETTINGS>;
