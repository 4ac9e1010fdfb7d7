// What a browser lends to an agent, besides its sandboxes and its models.

import type { AgentHost } from "../../worker/agent/host.ts";
import { type StartThread, threadedScanners } from "../../worker/agent/search/scanners.ts";

const startThread: StartThread = (onFindings, onError) => {
  // This file and its bundle both lie two folders below the package's root, and bundlers follow such a URL.
  const worker = new Worker(new URL("../../dist/browser/search-worker.js", import.meta.url), { type: "module" });
  worker.addEventListener("message", ({ data }) => onFindings(data));
  worker.addEventListener("error", () => onError(new Error("The search's Worker failed.")));
  return { post: (batch) => worker.postMessage(batch), terminate: () => worker.terminate() };
};

export const browserAgentHost: Pick<AgentHost, "redraw" | "scanners"> = {
  // One keeps up with IndexedDB, from which the engine must read each file for it.
  scanners: threadedScanners(startThread, 1, false),
  redraw: async (image, maxSide, type) => {
    const bitmap = await createImageBitmap(new Blob([Uint8Array.from(image)]));
    const scale = Math.min(1, maxSide / Math.max(bitmap.width, bitmap.height));
    const scaled = (side: number): number => Math.max(1, Math.round(side * scale));
    const canvas = new OffscreenCanvas(scaled(bitmap.width), scaled(bitmap.height));
    const context = canvas.getContext("2d") as OffscreenCanvasRenderingContext2D;
    // A JPEG has no transparency, and would show it as black.
    context.fillStyle = type === "image/jpeg" ? "white" : "transparent";
    context.fillRect(0, 0, canvas.width, canvas.height);
    context.imageSmoothingQuality = "high";
    context.drawImage(bitmap, 0, 0, canvas.width, canvas.height);
    bitmap.close();
    return new Uint8Array(await (await canvas.convertToBlob({ type, quality: 0.85 })).arrayBuffer());
  },
};
