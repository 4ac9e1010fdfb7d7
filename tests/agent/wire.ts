// A service that answers each request with exactly what a test wrote, and keeps what it received.

import { json } from "node:stream/consumers";
import { connectModel } from "../../worker/agent/models/connect.ts";
import { keyedFetch } from "../../worker/agent/models/keyed-fetch.ts";
import { endpointOf, type ModelChoice } from "../../worker/agent/models/providers.ts";
import { listen } from "../support/listen.ts";
import { agentIn } from "./agent.ts";

export const KEY = "dummy-key-123456";

/** Events to stream, or a whole answer. */
export type Answer =
  (object | string)[] | { status?: number; type?: string; retryAfter?: string; body: object | string };

const textOf = (value: object | string) => (typeof value === "string" ? value : JSON.stringify(value));

export async function wire(answers: Answer[], loadedInOllama: object[] = []) {
  const requests = [];
  const { url } = await listen(async (request, response) => {
    if (request.url === "/api/ps") return response.end(JSON.stringify({ models: loadedInOllama }));
    const count = requests.push({ path: request.url, headers: request.headers, body: await json(request) });
    const answer = answers[Math.min(count, answers.length) - 1];
    if (Array.isArray(answer)) {
      response.writeHead(200, { "content-type": "text/event-stream" });
      response.end(answer.map((event) => `data: ${textOf(event)}\n\n`).join(""));
    } else {
      response.writeHead(answer.status ?? 200, {
        "content-type": answer.type ?? "application/json",
        "retry-after": answer.retryAfter ?? "",
      });
      response.end(textOf(answer.body));
    }
  });
  // A preset keeps all but its origin.
  const connect = (choice: ModelChoice) => {
    const real = endpointOf(choice);
    const moved = (address: string) => address.replace(new URL(address).origin, url);
    const endpoint = { ...real, root: moved(real.root), baseUrl: moved(real.baseUrl) };
    return connectModel(endpoint, keyedFetch(endpoint, KEY));
  };
  const agent = await agentIn();
  const run = async (model: Partial<ModelChoice>, options = {}) =>
    (
      await agent.run([], {
        connect,
        model: { model: "m", ...(!model.model && { baseUrl: url }), ...model },
        ...options,
      })
    ).end;
  return { ...agent, url, requests, run };
}

export const WRITE_F = '{"path":"f","content":"x"}';

export const chunk = (delta: object, finish_reason: string | null = null) => ({ choices: [{ delta, finish_reason }] });
export const chatCall = (input: object | string = WRITE_F, id = "c1") => ({
  tool_calls: [{ index: 0, id, function: { name: "write_file", arguments: input } }],
});
export const CHAT_DONE = [chunk({ content: "Done." }, "stop"), "[DONE]"];
