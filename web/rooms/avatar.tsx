// A member's initial, in their colour.

import type { ReactNode } from "react";
import { colourOf } from "./presence.ts";

export function Avatar({ name }: { readonly name: string }): ReactNode {
  return (
    <span className="avatar" style={{ background: colourOf(name) }} aria-hidden>
      {[...name][0]?.toUpperCase()}
    </span>
  );
}
