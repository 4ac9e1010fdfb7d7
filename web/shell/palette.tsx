// The command palette: every command and every file, found by typing.

import { Search } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useId, useState } from "react";
import { nameOf, parentOf } from "../../worker/workspace/paths.ts";
import { engine } from "../engine.ts";
import { viewerFor } from "../files/viewers.ts";
import { never, useAnswer } from "../hooks.ts";
import { showModal } from "../parts/dialogs.tsx";
import type { Action } from "../parts/menus.tsx";
import { useSuggestions } from "../parts/suggestions.tsx";
import { allCommands } from "./commands.ts";
import { goTo } from "./shell-commands.tsx";
import { t } from "./strings.ts";

const MAX_FILES = 40;

interface Props {
  readonly isFilesOnly: boolean;
  readonly onClose: (chosen?: Action) => void;
}

function commandsMatching(typed: string): Action[] {
  const wanted = typed.toLowerCase().trim();
  const isWhole = ({ label }: Action): number => Number(label.toLowerCase().includes(wanted));
  // What is used most has a shortcut.
  const isUsual = ({ keys }: Action): number => Number(keys !== undefined);
  return allCommands()
    .filter(({ label }) => wanted.split(/\s+/).every((word) => label.toLowerCase().includes(word)))
    .sort((a, b) => isWhole(b) - isWhole(a) || isUsual(b) - isUsual(a));
}

async function matching(typed: string, isFilesOnly: boolean): Promise<Action[]> {
  const paths = isFilesOnly || typed.trim() ? await engine.search.paths(typed, MAX_FILES) : [];
  const files = paths.map((path) => ({
    label: nameOf(path),
    detail: parentOf(path),
    icon: viewerFor(path).icon,
    run: () => goTo(`/${path}`),
  }));
  return [...(isFilesOnly ? [] : commandsMatching(typed)), ...files];
}

export default function Palette({ isFilesOnly, onClose }: Props): ReactNode {
  const [typed, setTyped] = useState("");
  const found = useAnswer(async () => ({ typed, actions: await matching(typed, isFilesOnly) }), typed, never);
  const isCurrent = found?.typed === typed;
  // Commands need no answer from the engine, so they never lag behind the typing.
  const actions = isCurrent || isFilesOnly ? (found?.actions ?? []) : commandsMatching(typed);
  const label = isFilesOnly ? t.goToFile : t.palette;
  const suggestions = useSuggestions(useId(), label, actions, typed, onClose);
  const onKeyDown = async (event: KeyboardEvent): Promise<void> => {
    const isEarly =
      event.key === "Enter" && !event.nativeEvent.isComposing && !isCurrent && (isFilesOnly || actions.length === 0);
    if (isEarly) onClose((await matching(typed, isFilesOnly))[0]);
    else suggestions.onKeyDown(event);
  };
  return (
    <dialog ref={showModal} className="dialog palette" aria-label={label} closedby="any" onClose={() => onClose()}>
      <div className="row">
        <Search className="muted" />
        <input
          {...suggestions.inputProps}
          role="combobox"
          aria-expanded
          aria-label={label}
          placeholder={isFilesOnly ? t.goToFile : t.paletteHint}
          autoCapitalize="none"
          spellCheck={false}
          value={typed}
          onChange={({ target }) => setTyped(target.value)}
          onKeyDown={onKeyDown}
        />
      </div>
      {suggestions.list}
      {isCurrent && actions.length === 0 && (
        <p className="empty" role="status">
          {t.nothingFound}
        </p>
      )}
    </dialog>
  );
}
