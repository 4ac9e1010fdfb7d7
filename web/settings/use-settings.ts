// The person's settings, for any screen.

import type { EngineEvent } from "../../worker/app/engine.ts";
import type { Settings } from "../../worker/app/settings.ts";
import { engine } from "../engine.ts";
import { useAnswer } from "../hooks.ts";
import { attempt } from "../parts/toasts.tsx";

export const changesSettings = ({ type }: EngineEvent): boolean => type === "settings";

export const useSettings = (): Settings | undefined => useAnswer(() => engine.settings.read(), "", changesSettings);

export const changeSettings = (change: Partial<Settings>): Promise<void> =>
  attempt(() => engine.settings.change(change));
