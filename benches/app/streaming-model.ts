// A Chat Completions service that streams one long reply of prose, tables, code and maths, a few characters at a time.

import { once } from "node:events";
import { createServer, type Server } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";

const PIECE_CHARACTERS = 24;
const PIECE_MS = 5;
export const LAST_WORDS = "That is all.";

const section = (n: number): string =>
  [
    `## Part ${n}`,
    "The share is $\\lfloor t / n \\rfloor$, and **each** of the first `spare` people pays a penny more. ".repeat(4),
    `| Day | Miles |\n|---|---|\n${"| Monday | 12 |\n".repeat(8)}`,
    `\`\`\`python\n${"share, spare = divmod(total, people)  # whole pence\n".repeat(12)}\`\`\``,
    "- coal\n- kindling\n- candles",
  ].join("\n\n");

const REPLY = [...Array.from({ length: 24 }, (_, n) => section(n)), LAST_WORDS].join("\n\n");

export async function streamingModel(): Promise<Server> {
  const server = createServer(async (request, response) => {
    response.setHeader("access-control-allow-origin", "*").setHeader("access-control-allow-headers", "content-type");
    if (request.resume().method === "OPTIONS") return void response.end();
    const send = (choice: object): unknown => response.write(`data: ${JSON.stringify({ choices: [choice] })}\n\n`);
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (let at = 0; at < REPLY.length; at += PIECE_CHARACTERS) {
      send({ index: 0, delta: { content: REPLY.slice(at, at + PIECE_CHARACTERS) } });
      await sleep(PIECE_MS);
    }
    send({ index: 0, delta: {}, finish_reason: "stop" });
    response.end("data: [DONE]\n\n");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return server;
}
