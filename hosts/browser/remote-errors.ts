// Lets an error keep its code on the way from a Worker to the page. Both sides import this.

import { transferHandlers } from "comlink";

const thrown = transferHandlers.get("throw");

transferHandlers.set("throw", {
  canHandle: (value): value is { value: unknown } => thrown?.canHandle(value) ?? false,
  serialize: ({ value }: { value: unknown }) => {
    const { name, message = String(value), code, stack } = Object(value);
    // Cache Storage and a person's folder report a full disk in the browser's own way.
    return [{ name, message, stack, code: name === "QuotaExceededError" ? "disk-full" : code }, []];
  },
  deserialize: (fields: object) => {
    throw Object.assign(new Error(), fields);
  },
});
