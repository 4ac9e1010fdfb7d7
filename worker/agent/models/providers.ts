// The services that Bothy knows by name, and what a person's choice of model leads to.

import { BothyError } from "../../errors.ts";

export const APIS = ["chat", "responses", "messages"] as const;
export type Api = (typeof APIS)[number];

export const THINKING = ["off", "high", "max"] as const;
export type Thinking = (typeof THINKING)[number];

const API_PATHS: Readonly<Record<Api, string>> = {
  chat: "/chat/completions",
  responses: "/responses",
  messages: "/messages",
};

export interface Provider {
  readonly label: string;
  readonly baseUrl: string;
  /** By default, chat. */
  readonly api?: Api;
  /** It has fields of its own in Chat Completions. */
  readonly dialect?: "deepseek" | "openrouter" | "ollama";
  /** The variable that usually holds its key. One that needs no key has none. */
  readonly keyVariable?: string;
  readonly headers?: Readonly<Record<string, string>>;
}

export const PROVIDERS: ReadonlyMap<string, Provider> = new Map<string, Provider>([
  [
    "anthropic",
    {
      label: "Anthropic",
      baseUrl: "https://api.anthropic.com/v1",
      api: "messages",
      keyVariable: "ANTHROPIC_API_KEY",
      // Without it, Anthropic refuses a request from a page.
      headers: { "anthropic-dangerous-direct-browser-access": "true" },
    },
  ],
  [
    "openai",
    { label: "OpenAI", baseUrl: "https://api.openai.com/v1", api: "responses", keyVariable: "OPENAI_API_KEY" },
  ],
  [
    "deepseek",
    { label: "DeepSeek", baseUrl: "https://api.deepseek.com/v1", dialect: "deepseek", keyVariable: "DEEPSEEK_API_KEY" },
  ],
  [
    "openrouter",
    {
      label: "OpenRouter",
      baseUrl: "https://openrouter.ai/api/v1",
      dialect: "openrouter",
      keyVariable: "OPENROUTER_API_KEY",
    },
  ],
  ["ollama", { label: "Ollama", baseUrl: "http://127.0.0.1:11434/v1", dialect: "ollama" }],
]);

/** For a million tokens, in any one currency. Cached tokens cost as other input does, unless given. */
export interface Price {
  readonly input: number;
  readonly output: number;
  readonly cacheRead?: number;
  readonly cacheWrite?: number;
}

/** `PROVIDER/ID`, or any id together with the address of the service that has it. */
export interface ModelChoice {
  readonly model: string;
  readonly baseUrl?: string;
  readonly api?: Api;
  /** By default, as the model would. */
  readonly thinking?: Thinking;
  readonly price?: Price;
  /** How much the model holds. A conversation is summed up before it gets there. */
  readonly contextTokens?: number;
}

export const ASSISTANT: ModelChoice = { model: "assistant" };

export const isAssistant = ({ model, baseUrl }: ModelChoice): boolean => model === ASSISTANT.model && !baseUrl;

export interface Endpoint {
  readonly modelId: string;
  readonly baseUrl: string;
  /** `baseUrl` without its query, which may hold a secret. An API's path goes after it. */
  readonly root: string;
  readonly api: Api;
  readonly thinking?: Thinking;
  /** Absent for a service of the person's own choosing, which never gets a provider's key. */
  readonly provider?: Provider;
}

export function endpointOf({ model, baseUrl, api, thinking, price }: ModelChoice): Endpoint {
  const refuse = (message: string): never => {
    throw new BothyError("model-choice", message);
  };
  if (!model?.trim()) refuse("No model was named.");
  if (price && !(price.input >= 0 && price.output >= 0)) refuse(`The price of ${model} lacks its input or its output.`);
  if (api && !APIS.includes(api)) refuse(`The API ${api} is not one of ${APIS.join(", ")}.`);
  if (thinking && !THINKING.includes(thinking))
    refuse(`Thinking is one of ${THINKING.join(", ")}, and not ${thinking}.`);
  if (baseUrl === undefined) {
    const [, name = "", modelId = ""] = model.match(/^([^/]+)\/(.+)$/) ?? [];
    const known = [...PROVIDERS.keys()].join(", ");
    const provider = PROVIDERS.get(name) ?? refuse(`The model ${model} does not start with a provider (${known}).`);
    return {
      modelId,
      baseUrl: provider.baseUrl,
      root: provider.baseUrl,
      api: api ?? provider.api ?? "chat",
      thinking,
      provider,
    };
  }
  const url = /^https?:\/\//.test(baseUrl) && URL.canParse(baseUrl) ? new URL(baseUrl) : undefined;
  if (!url) return refuse(`${baseUrl} is not an http or https address.`);
  if (url.username || url.password) refuse("The model's address holds a password, which belongs in its key.");
  // People often paste the whole endpoint, and Anthropic's own clients take an address without its version.
  const path = url.pathname.replace(/\/+$/, "");
  const pasted = APIS.find((name) => path.endsWith(API_PATHS[name]));
  const version = api === "messages" && !/\/v\d+$/.test(path) ? "/v1" : "";
  const root = url.origin + (pasted ? path.slice(0, -API_PATHS[pasted].length) : path + version);
  return { modelId: model, baseUrl: root + url.search, root, api: api ?? pasted ?? "chat", thinking };
}
