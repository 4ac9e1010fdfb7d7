// A list under a text field, which the arrow keys move through while the field keeps the focus.

import { type KeyboardEvent, type ReactNode, useState } from "react";
import { ActionRow } from "./action-row.tsx";
import type { Action } from "./menus.tsx";

interface Suggestions {
  readonly inputProps: object;
  /** True when it has used the key. */
  readonly onKeyDown: (event: KeyboardEvent) => boolean;
  readonly list: ReactNode;
}

const reveal = (element: HTMLElement | null): void => void element?.scrollIntoView({ block: "nearest" });

/** The first is picked out again whenever `typed` changes. */
export function useSuggestions(
  id: string,
  label: string,
  actions: readonly Action[],
  typed: unknown,
  onChoose: (action: Action) => void,
): Suggestions {
  const [moved, setMoved] = useState({ typed, to: 0 });
  const at = moved.typed === typed ? Math.min(moved.to, actions.length - 1) : 0;
  const current = actions[at];
  const onKeyDown = (event: KeyboardEvent): boolean => {
    const step = { ArrowDown: 1, ArrowUp: -1, Enter: 0 }[event.key];
    if (step === undefined || !current || event.nativeEvent.isComposing) return false;
    event.preventDefault();
    if (step === 0) onChoose(current);
    else setMoved({ typed, to: (at + step + actions.length) % actions.length });
    return true;
  };
  const list = (
    <div id={id} className="suggestions" role="listbox" aria-label={label} hidden={!current}>
      {actions.map((action, place) => (
        <button
          key={`${action.label}/${action.detail}`}
          ref={place === at ? reveal : undefined}
          id={`${id}-${place}`}
          type="button"
          role="option"
          className="option"
          tabIndex={-1}
          aria-selected={place === at}
          data-focused={place === at || undefined}
          onPointerMove={() => setMoved({ typed, to: place })}
          onMouseDown={(event) => event.preventDefault()}
          onClick={() => onChoose(action)}
        >
          <ActionRow action={action} />
        </button>
      ))}
    </div>
  );
  const inputProps = {
    "aria-autocomplete": "list",
    "aria-controls": id,
    "aria-activedescendant": current && `${id}-${at}`,
  };
  return { inputProps, onKeyDown, list };
}
