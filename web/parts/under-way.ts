// Shows how far the engine has come with a long request.

import type { LongWork } from "../../worker/app/progress.ts";
import { listen } from "../engine.ts";
import { underWay } from "./toasts.tsx";

export function engineUnderWay<T>(text: string, work: LongWork, request: () => Promise<T>): Promise<T> {
  return underWay(text, (onProgress) => {
    const stop = listen((event) => event.type === "progress" && event.work === work && onProgress(event.fraction));
    return request().finally(stop);
  });
}
