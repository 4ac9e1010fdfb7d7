// Which files are open, remembered between visits.

import { useEffect, useState } from "react";

interface Open {
  readonly paths: readonly string[];
  readonly active?: string;
}

export interface Tabs extends Open {
  open(path: string): void;
  close(path: string): void;
}

const STORED = "tabs";
const AT_FIRST: Open = { paths: ["README.md", "kitty.py"], active: "README.md" };

function restore(): Open {
  try {
    const { paths, active } = JSON.parse(localStorage.getItem(STORED) ?? "");
    return { paths: paths.map(String), active: paths.includes(active) ? String(active) : undefined };
  } catch {
    return AT_FIRST;
  }
}

export function useTabs(): Tabs {
  const [state, setState] = useState(restore);
  useEffect(() => localStorage.setItem(STORED, JSON.stringify(state)), [state]);
  return {
    ...state,
    open: (path) => setState(({ paths }) => ({ paths: [...new Set([...paths, path])], active: path })),
    close: (path) =>
      setState(({ paths, active }) => {
        const rest = paths.filter((other) => other !== path);
        return { paths: rest, active: active === path ? (rest[paths.indexOf(path)] ?? rest.at(-1)) : active };
      }),
  };
}
