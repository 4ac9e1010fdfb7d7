// A failure, shown where it happened.

import { CircleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { explain } from "./failures.ts";

export function Problem({ error, children }: { readonly error: unknown; readonly children?: ReactNode }): ReactNode {
  const { advice, detail } = explain(error);
  return (
    <div className="notice problem" role="alert">
      <CircleAlert />
      <p>
        {advice}
        <small>{detail}</small>
      </p>
      {children}
    </div>
  );
}
