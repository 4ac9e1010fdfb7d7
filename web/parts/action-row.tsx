// An action as a menu or a list of suggestions shows it.

import { Check } from "lucide-react";
import type { ReactNode } from "react";
import { Keys } from "./keys.tsx";
import type { Action } from "./menus.tsx";

export function ActionRow({
  action: { icon: Icon, label, detail, keys, isChosen },
}: {
  readonly action: Action;
}): ReactNode {
  return (
    <>
      {Icon && <Icon />}
      <span className="grow">
        {label}
        {detail && <small> {detail}</small>}
      </span>
      {keys && <Keys keys={keys} />}
      {isChosen && <Check className="accent" />}
    </>
  );
}
