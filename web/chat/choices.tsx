// The model, thinking level and mode that a conversation's next turn will have.

import { Bot, Eye, ListChecks, Plus, Zap } from "lucide-react";
import type { ReactNode } from "react";
import type { Mode } from "../../worker/agent/journal.ts";
import { ASSISTANT, isAssistant, type ModelChoice, THINKING } from "../../worker/agent/models/providers.ts";
import type { Choices } from "../../worker/app/conversations.ts";
import type { Settings } from "../../worker/app/settings.ts";
import { engine } from "../engine.ts";
import { type Action, opensMenu } from "../parts/menus.tsx";
import { words } from "../parts/strings.ts";
import { useCommands } from "../shell/commands.ts";
import { t } from "./strings.ts";

const MODES = { review: ListChecks, automatic: Zap, "read-only": Eye } as const;

const isSame = (a: ModelChoice, b: ModelChoice): boolean =>
  a.model === b.model && a.baseUrl === b.baseUrl && a.api === b.api;

export async function addModelFor(run: string, choices: Choices): Promise<void> {
  const model = await (await import("../settings/model-dialog.tsx")).editModel();
  if (model) await engine.runs.choose(run, { ...choices, model });
}

interface Props {
  readonly run: string;
  readonly choices: Choices;
  readonly settings: Settings;
}

export function ChoiceButtons({ run, choices, settings }: Props): ReactNode {
  const { model, mode } = choices;
  const choose = (change: Partial<Choices>) => (): Promise<void> => engine.runs.choose(run, { ...choices, ...change });
  const catalogue = [[words.assistant, ASSISTANT] as const, ...Object.entries(settings.models)];
  const name = catalogue.find(([, entry]) => isSame(entry, model))?.[0] ?? model.model;
  const models = catalogue.map(
    ([label, entry]): Action => ({ label, isChosen: isSame(entry, model), run: choose({ model: entry }) }),
  );
  const levels = [undefined, ...THINKING].map((thinking) => ({
    label: `${t.thinkingLevel}: ${t[thinking ?? "usual"]}`,
    isChosen: thinking === model.thinking,
    run: choose({ model: { ...model, thinking } }),
  }));
  const modes = (Object.keys(MODES) as Mode[]).map((each) => ({
    label: t[each],
    icon: MODES[each],
    isChosen: each === mode,
    run: choose({ mode: each }),
  }));
  const add = { label: t.addModel, icon: Plus, run: () => addModelFor(run, choices) };
  const thinking = isAssistant(model) ? [] : levels;
  useCommands(() => [
    ...models.map((action) => ({ ...action, icon: Bot, label: `${t.model}: ${action.label}` })),
    ...thinking.map((action) => ({ ...action, icon: Bot })),
    ...modes.map((action) => ({ ...action, label: `${t.mode}: ${action.label}` })),
    add,
  ]);
  const ModeIcon = MODES[mode];
  return (
    <>
      <button
        type="button"
        className="button quiet choice"
        aria-label={`${t.model}: ${name}`}
        {...opensMenu(t.model, () => [models, thinking, [add]])}
      >
        <Bot />
        <span className="grow">{model.thinking ? `${name} · ${t[model.thinking]}` : name}</span>
      </button>
      <button
        type="button"
        className="button quiet choice"
        aria-label={`${t.mode}: ${t[mode]}`}
        {...opensMenu(t.mode, () => [modes])}
      >
        <ModeIcon />
        <span className="grow">{t[mode]}</span>
      </button>
    </>
  );
}
