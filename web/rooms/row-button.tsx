// A button on a row of the Members page. What it runs may fail, and then says so.

import type { ReactNode } from "react";
import { attempt } from "../parts/toasts.tsx";

export const button = (label: string, run: () => unknown, tone = ""): ReactNode => (
  <button type="button" className={`button ${tone}`} onClick={() => attempt(run)}>
    {label}
  </button>
);
