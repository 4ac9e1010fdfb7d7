// What the benchmark loads in Chromium.

import { compileCore, loadCore } from "../../hosts/browser/core.ts";
import { toBytes } from "../../worker/core/bytes.ts";
import type { Figure } from "./measure.ts";
import { portableFigures } from "./portable.ts";

export async function figures(only: string): Promise<Figure[]> {
  return portableFigures(
    await compileCore(),
    await loadCore(),
    (text) => crypto.subtle.digest("SHA-256", toBytes(text)),
    only,
  );
}
