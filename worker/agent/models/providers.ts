// The services that Bothy knows by name, and what a person's choice of model leads to.

import { BothyError } from "../../errors.ts";

export interface Provider {
  readonly label: string;
  /** Where it serves Chat Completions. */
  readonly baseUrl: string;
  /** The variable that usually holds its key. One that needs no key has none. */
  readonly keyVariable?: string;
  readonly headers?: Readonly<Record<string, string>>;
}

export const PROVIDERS: ReadonlyMap<string, Provider> = new Map([
  [
    "anthropic",
    {
      label: "Anthropic",
      baseUrl: "https://api.anthropic.com/v1",
      keyVariable: "ANTHROPIC_API_KEY",
      // Without it, Anthropic refuses a request from a page.
      headers: { "anthropic-dangerous-direct-browser-access": "true" },
    },
  ],
  ["openai", { label: "OpenAI", baseUrl: "https://api.openai.com/v1", keyVariable: "OPENAI_API_KEY" }],
  ["deepseek", { label: "DeepSeek", baseUrl: "https://api.deepseek.com/v1", keyVariable: "DEEPSEEK_API_KEY" }],
  ["openrouter", { label: "OpenRouter", baseUrl: "https://openrouter.ai/api/v1", keyVariable: "OPENROUTER_API_KEY" }],
  ["ollama", { label: "Ollama", baseUrl: "http://127.0.0.1:11434/v1" }],
]);

/** `PROVIDER/ID`, or any id together with the address of the service that has it. */
export interface ModelChoice {
  readonly model: string;
  readonly baseUrl?: string;
  readonly api?: string;
}

export const ASSISTANT: ModelChoice = { model: "assistant" };

export const isAssistant = ({ model, baseUrl }: ModelChoice): boolean => model === ASSISTANT.model && !baseUrl;

export interface Endpoint {
  readonly modelId: string;
  readonly baseUrl: string;
  /** Absent for a service of the person's own choosing, which never gets a provider's key. */
  readonly provider?: Provider;
}

export function endpointOf({ model, baseUrl, api = "chat" }: ModelChoice): Endpoint {
  const refuse = (message: string): never => {
    throw new BothyError("model-choice", message);
  };
  if (model.trim() === "") refuse("No model was named.");
  if (api !== "chat") refuse(`Bothy speaks Chat Completions to a model, and not the API named ${api}.`);
  if (baseUrl === undefined) {
    const [, name = "", modelId = ""] = model.match(/^([^/]+)\/(.+)$/) ?? [];
    const known = [...PROVIDERS.keys()].join(", ");
    const provider = PROVIDERS.get(name) ?? refuse(`The model ${model} does not start with a provider (${known}).`);
    return { modelId, baseUrl: provider.baseUrl, provider };
  }
  const url = /^https?:\/\//.test(baseUrl) && URL.canParse(baseUrl) ? new URL(baseUrl) : undefined;
  if (!url) return refuse(`${baseUrl} is not an http or https address.`);
  if (url.username || url.password) refuse("The model's address holds a password, which belongs in its key.");
  // People often paste the whole endpoint.
  url.pathname = url.pathname.replace(/(\/chat\/completions)?\/*$/, "");
  return { modelId: model, baseUrl: url.href };
}
