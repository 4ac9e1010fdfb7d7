// Fills in what llama.cpp's server and others leave out of a Responses stream.

import { mendEvents } from "./mend-events.ts";

interface Event {
  type: string;
  output_index?: number;
  summary_index?: number;
  item_id?: string;
  item?: { id?: string; call_id?: string; encrypted_content?: string | null };
  response?: { created_at?: number; model?: string };
}

export function mendResponses(response: Response): Response {
  const places = new Map<string | undefined, number>();
  return mendEvents<Event>(response, (event) => {
    const { item } = event;
    if (event.type === "response.created") event.response = { created_at: 0, model: "", ...event.response };
    // Open models show their reasoning itself, where OpenAI's show a summary.
    if (event.type === "response.reasoning_text.delta")
      Object.assign(event, { type: "response.reasoning_summary_text.delta", summary_index: 0 });
    if (item) {
      item.id ??= item.call_id;
      // An empty seal would be sent back as if it held the reasoning.
      item.encrypted_content ||= undefined;
    }
    const id = item?.id ?? event.item_id;
    if (!places.has(id)) places.set(id, places.size);
    event.output_index ??= places.get(id);
  });
}
