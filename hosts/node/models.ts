// Reaches a model from Node, with the key from the variable that belongs to its service.

import type { Model } from "../../worker/agent/model.ts";
import { connectModel } from "../../worker/agent/models/connect.ts";
import { keyedFetch } from "../../worker/agent/models/keyed-fetch.ts";
import { endpointOf, type ModelChoice } from "../../worker/agent/models/providers.ts";
import { BothyError } from "../../worker/errors.ts";

export function connect(choice: ModelChoice): Model {
  const endpoint = endpointOf(choice);
  const { provider } = endpoint;
  const variable = provider ? provider.keyVariable : "BOTHY_API_KEY";
  const key = variable && process.env[variable];
  if (provider && variable && !key) {
    throw new BothyError("model-key", `${provider.label} needs a key, and ${variable} is not set.`);
  }
  return connectModel(endpoint, keyedFetch(endpoint, key));
}
