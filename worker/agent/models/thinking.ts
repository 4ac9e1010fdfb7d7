// The effort of reasoning that off, high and max stand for. A model refuses an effort that it does not have.

import type { Endpoint } from "./providers.ts";

/** NaN, which is below nothing and above nothing, for an id of another family. */
export function versionOf(modelId: string, pattern: RegExp): number {
  const [, major, minor = "0"] = modelId.match(pattern) ?? [];
  return Number(`${major}.${minor}`);
}

export const isOpenAiModel = (modelId: string): boolean => /^(gpt-|o)\d/.test(modelId);

export function effortOf({ modelId, thinking }: Endpoint): string | undefined {
  const version = versionOf(modelId, /^gpt-(\d+)(?:\.(\d))?/);
  if (!thinking || version < 5) return undefined;
  if (/^o\d/.test(modelId)) return thinking === "off" ? "low" : "high";
  if (thinking === "off") return version === 5 ? "minimal" : "none";
  if (thinking === "high" || version < 5.2) return "high";
  return version < 5.6 ? "xhigh" : "max";
}
