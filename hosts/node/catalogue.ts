// The models that a person has named, with their addresses, prices and sizes. A run keeps a copy of its own.

import { endpointOf, type ModelChoice } from "../../worker/agent/models/providers.ts";
import { readHomeFile, writeHomeFile } from "./home-file.ts";

const FILE = "models.json";

export interface Catalogue {
  default?: string;
  readonly models: Map<string, ModelChoice>;
}

export function readCatalogue(): Catalogue {
  return readHomeFile(FILE, (file) => {
    const models = new Map(Object.entries((file.models ?? {}) as Record<string, ModelChoice>));
    for (const choice of models.values()) endpointOf(choice);
    return { default: file.default ? String(file.default) : undefined, models };
  });
}

export function writeCatalogue(catalogue: Catalogue): void {
  writeHomeFile(FILE, { default: catalogue.default, models: Object.fromEntries(catalogue.models) });
}
