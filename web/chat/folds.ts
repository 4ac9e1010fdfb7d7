// What the person has folded or unfolded. It is kept apart from the rows, which come and go as the list scrolls.

import { useState } from "react";

const chosen = new Map<string, boolean>();

export function useFold(id: string, isUsuallyOpen: boolean): [isOpen: boolean, toggle: () => void] {
  const [, setToggles] = useState(0);
  const isOpen = chosen.get(id) ?? isUsuallyOpen;
  const toggle = (): void => {
    chosen.set(id, !isOpen);
    setToggles((count) => count + 1);
  };
  return [isOpen, toggle];
}
