// Reaches a model from Node, with the key from its service's variable or else from the keychain.

import type { Model } from "../../worker/agent/model.ts";
import { connectModel } from "../../worker/agent/models/connect.ts";
import { keyedFetch, slotOf } from "../../worker/agent/models/keyed-fetch.ts";
import { endpointOf, type ModelChoice } from "../../worker/agent/models/providers.ts";
import { BothyError } from "../../worker/errors.ts";
import { readKey } from "./keychain.ts";

export async function connect(choice: ModelChoice): Promise<Model> {
  const endpoint = endpointOf(choice);
  const { provider } = endpoint;
  const variable = provider ? provider.keyVariable : "BOTHY_API_KEY";
  const key = (variable && process.env[variable]) || (await readKey(slotOf(endpoint)));
  if (provider && variable && !key) {
    throw new BothyError("model-key", `${provider.label} needs a key: none is stored, and ${variable} is not set.`);
  }
  return connectModel(endpoint, keyedFetch(endpoint, key));
}
