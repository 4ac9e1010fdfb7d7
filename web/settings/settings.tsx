// The settings, a section at a time.

import "./settings.css";
import type { ComponentType, ReactNode } from "react";
import type { Settings as Values } from "../../worker/app/settings.ts";
import { useStore } from "../hooks.ts";
import { LANGUAGE_NAMES, LANGUAGES, language } from "../language.ts";
import { t as shell } from "../shell/strings.ts";
import { THEMES, theme } from "../theme.ts";
import { Environments } from "./environments.tsx";
import { Mirrors } from "./mirrors.tsx";
import { Models } from "./models.tsx";
import { Permissions } from "./permissions.tsx";
import { Group, OneOf } from "./rows.tsx";
import { SECTIONS, type Section, screenReader, section, sectionNames } from "./section.ts";
import { Status } from "./status.tsx";
import { Storage } from "./storage.tsx";
import { t } from "./strings.ts";
import { changeSettings, useSettings } from "./use-settings.ts";

function General({ settings: { reasoning, toolCards } }: { readonly settings: Values }): ReactNode {
  return (
    <>
      <Group title={t.appearance}>
        <OneOf
          label={shell.theme}
          choices={THEMES}
          nameOf={(name) => shell[name]}
          value={useStore(theme)}
          onChange={theme.set}
        />
        <OneOf
          label={shell.language}
          choices={LANGUAGES}
          nameOf={(name) => LANGUAGE_NAMES[name]}
          value={language.get()}
          onChange={language.set}
        />
        <OneOf
          label={t.screenReader}
          about={t.screenReaderAbout}
          choices={["off", "on"]}
          nameOf={(name) => t[name]}
          value={useStore(screenReader)}
          onChange={screenReader.set}
        />
      </Group>
      <Group title={shell.chat}>
        <OneOf
          label={t.reasoning}
          about={t.reasoningAbout}
          choices={["folded", "open", "hidden"]}
          nameOf={(name) => t[name]}
          value={reasoning}
          onChange={(chosen) => changeSettings({ reasoning: chosen })}
        />
        <OneOf
          label={t.toolCards}
          about={t.toolCardsAbout}
          choices={["folded", "changes", "open"]}
          nameOf={(name) => t[name]}
          value={toolCards}
          onChange={(chosen) => changeSettings({ toolCards: chosen })}
        />
      </Group>
    </>
  );
}

const SCREENS: Readonly<Record<Section, ComponentType<{ readonly settings: Values }>>> = {
  general: General,
  models: Models,
  permissions: Permissions,
  environments: Environments,
  mirrors: Mirrors,
  storage: Storage,
  status: Status,
};

const reveal = (element: HTMLElement | null): void =>
  void element?.scrollIntoView({ inline: "center", block: "nearest" });

export default function Settings({ isActive }: { readonly isActive: boolean }): ReactNode {
  const current = useStore(section);
  const settings = useSettings();
  const Screen = SCREENS[current];
  return (
    <div className="column settings">
      <nav aria-label={t.sections}>
        {SECTIONS.map((name) => (
          <button
            key={name}
            ref={name === current ? reveal : undefined}
            type="button"
            aria-current={name === current}
            data-workplace={name === current || undefined}
            onClick={() => section.set(name)}
          >
            {sectionNames[name]}
          </button>
        ))}
      </nav>
      <div key={current} className="scroll" tabIndex={0}>
        <div className="page">{isActive && settings && <Screen settings={settings} />}</div>
      </div>
    </div>
  );
}
