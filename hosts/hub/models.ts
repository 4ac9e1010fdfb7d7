// The models that a hub offers. In a room they run on the hub's key, under the room's spending cap.

import type { Usage } from "../../worker/agent/journal.ts";
import type { Model } from "../../worker/agent/model.ts";
import { endpointOf, type ModelChoice } from "../../worker/agent/models/providers.ts";
import { priced } from "../../worker/agent/usage.ts";
import type { Settings } from "../../worker/app/settings.ts";
import { BothyError } from "../../worker/errors.ts";
import type { Spending } from "../../worker/sync/api.ts";
import { readCatalogue } from "../node/catalogue.ts";
import { connect } from "../node/models.ts";
import type { Hub } from "./hub.ts";

type Offered = Pick<Settings, "models" | "defaultModel">;

const spentKey = (room: string): string => `spent/${room}/${new Date().toISOString().slice(0, 7)}`;

export function offeredModels({ options: { model } }: Hub): Offered {
  const catalogue = readCatalogue();
  const models = Object.fromEntries(catalogue.models);
  if (model) return { models: { ...models, [model.model]: model }, defaultModel: model.model };
  const name = catalogue.default;
  return {
    models: name && !catalogue.models.has(name) ? { ...models, [name]: { model: name } } : models,
    defaultModel: name,
  };
}

/** An address may have a secret in its query. */
const discreet = (choice: ModelChoice): ModelChoice =>
  choice.baseUrl ? { ...choice, baseUrl: endpointOf(choice).root } : choice;

export function modelsForMembers(hub: Hub): Offered {
  const { models, defaultModel } = offeredModels(hub);
  return {
    defaultModel,
    models: Object.fromEntries(Object.entries(models).map(([name, each]) => [name, discreet(each)])),
  };
}

export async function spendingOf(hub: Hub, room: string): Promise<{ cap: Spending; spent: Spending }> {
  const [record, spent] = await Promise.all([hub.rooms.get(room), hub.table.get<Spending>(spentKey(room))]);
  return { cap: record?.cap ?? { tokens: hub.limits.monthlyTokens }, spent: spent ?? { tokens: 0 } };
}

/** A member names one of the hub's models, and can change nothing about it but how long it thinks. */
function hubsOwn(hub: Hub, { model, baseUrl, thinking }: ModelChoice): ModelChoice {
  const isMeant = (each: ModelChoice): boolean => each.model === model && discreet(each).baseUrl === baseUrl;
  const own = Object.values(offeredModels(hub).models).find(isMeant);
  if (!own) throw new BothyError("model-choice", `This hub does not offer ${model}.`);
  return { ...own, thinking: thinking ?? own.thinking };
}

async function charge(hub: Hub, room: string, { inputTokens, outputTokens, cost = 0 }: Usage): Promise<void> {
  const key = spentKey(room);
  await hub.table.update<[Spending]>([key], (before) => ({
    [key]: { tokens: (before?.tokens ?? 0) + inputTokens + outputTokens, cost: (before?.cost ?? 0) + cost },
  }));
  hub.events.publish({ workspace: room }, { type: "spent" }, true);
}

/** It fails at its first request, not here, so that every member reads why in the run's journal. */
export function cappedModel(hub: Hub, room: string, choice: ModelChoice): Model {
  let connected: Promise<Model> | undefined;
  return {
    reply: async (request) => {
      const own = hubsOwn(hub, choice);
      const { cap, spent } = await spendingOf(hub, room);
      if (cap.cost !== undefined && !own.price)
        throw new BothyError("no-price", `The room's cap is on cost, and ${own.model} has no price.`);
      if (spent.tokens >= cap.tokens || (spent.cost ?? 0) >= (cap.cost ?? Infinity))
        throw new BothyError("spending-cap", "The room has reached its spending cap for this month.");
      connected ??= connect(own);
      const used: Usage[] = [];
      const onWaste = (usage: Usage): void => {
        used.push(usage);
        request.onWaste?.(usage);
      };
      try {
        const reply = await (await connected).reply({ ...request, onWaste });
        used.push(reply.usage);
        return reply;
      } finally {
        for (const usage of used) await charge(hub, room, priced(usage, own.price));
      }
    },
  };
}
