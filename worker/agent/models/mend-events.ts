// Rewrites the events of a stream on their way to the SDK, which is stricter than many services are.

import { toBytes } from "../../core/bytes.ts";

/** `mend` changes an event in place. `ending` gives the events that stand for `[DONE]`. */
export function mendEvents<Event>(
  { body }: Response,
  mend: (event: Event) => void,
  ending = (): object[] => [],
): Response {
  const mendLine = (line: string): string => {
    if (!line.startsWith("data:")) return `${line}\n`;
    const data = line.slice("data:".length).trim();
    if (data === "[DONE]")
      return ending()
        .map((event) => `data: ${JSON.stringify(event)}\n\n`)
        .join("");
    try {
      const event = JSON.parse(data);
      mend(event);
      return `data: ${JSON.stringify(event)}\n`;
    } catch {
      // The SDK says what is wrong with it.
      return `${line}\n`;
    }
  };
  const decoder = new TextDecoder();
  let rest = "";
  const lines = new TransformStream<Uint8Array, Uint8Array>({
    transform: (bytes, controller) => {
      const whole = (rest + decoder.decode(bytes, { stream: true })).split("\n");
      rest = whole.pop() ?? "";
      controller.enqueue(toBytes(whole.map(mendLine).join("")));
    },
    flush: (controller) => controller.enqueue(toBytes(`${mendLine(rest)}\n`)),
  });
  return new Response(body?.pipeThrough(lines));
}
