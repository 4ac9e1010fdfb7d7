// The catalogue of models, the keys of their services, and MCP servers.

import { Pencil, Plus, Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import { endpointOf, type ModelChoice, PROVIDERS } from "../../worker/agent/models/providers.ts";
import { describeServer } from "../../worker/agent/servers/settings.ts";
import type { Settings } from "../../worker/app/settings.ts";
import { embedder, engine, workspace } from "../engine.ts";
import { useAnswer } from "../hooks.ts";
import { Dialog, SubmitButton } from "../parts/dialogs.tsx";
import { IconButton } from "../parts/icon-button.tsx";
import { showOverlay } from "../parts/overlays.tsx";
import { words } from "../parts/strings.ts";
import { attempt } from "../parts/toasts.tsx";
import { editModel, Field } from "./model-dialog.tsx";
import { t } from "./model-strings.ts";
import { Group, Item } from "./rows.tsx";
import { t as common } from "./strings.ts";
import { changeSettings, changesSettings } from "./use-settings.ts";

const without = <T,>(record: Readonly<Record<string, T>>, name: string): Record<string, T> =>
  Object.fromEntries(Object.entries(record).filter(([other]) => other !== name));

function ask(title: string, fields: ReactNode, use: (text: (name: string) => string) => unknown): unknown {
  return showOverlay((close) => (
    <Dialog
      title={title}
      onClose={close}
      onSubmit={(form) => use((name) => String(form.get(name)).trim())}
      buttons={<SubmitButton label={words.save} />}
    >
      {fields}
    </Dialog>
  ));
}

function AddButton({ label, onClick }: { readonly label: string; readonly onClick: () => unknown }): ReactNode {
  return (
    <button type="button" className="button" onClick={onClick}>
      <Plus />
      {label}
    </button>
  );
}

/** `model` is any of the service's. */
function Key({ label, model }: { readonly label: string; readonly model: ModelChoice }): ReactNode {
  const isStored = useAnswer(() => engine.settings.hasKey(model), label, changesSettings);
  const set = (): unknown =>
    embedder?.enterKey(model) ??
    ask(t.keyFor(label), <Field label={t.key} name="key" type="password" required />, (text) =>
      engine.settings.setKey(model, text("key")),
    );
  return (
    <Item label={label} about={endpointOf(model).root}>
      {isStored && (
        <>
          <span className="tag added">{t.stored}</span>
          <button
            type="button"
            className="button quiet"
            aria-label={t.forgetNamed(label)}
            onClick={() => attempt(() => engine.settings.setKey(model, ""))}
          >
            {t.forget}
          </button>
        </>
      )}
      <button type="button" className="button" title={t.keyFor(label)} onClick={set}>
        {t.setKey}
      </button>
    </Item>
  );
}

export function Models({ settings: { models, defaultModel, mcpServers } }: { readonly settings: Settings }): ReactNode {
  const current = defaultModel !== undefined && Object.hasOwn(models, defaultModel) ? defaultModel : undefined;
  const standing = (name: string | undefined): ReactNode =>
    name === current ? (
      <span className="tag added">{t.isDefault}</span>
    ) : (
      <button
        type="button"
        className="button quiet"
        aria-label={t.makeDefaultNamed(name ?? words.assistant)}
        onClick={() => changeSettings({ defaultModel: name })}
      >
        {t.makeDefault}
      </button>
    );
  const services = new Map<string, ModelChoice>([
    ...[...PROVIDERS]
      .filter(([, { keyVariable }]) => keyVariable)
      .map(([name, { label }]) => [label, { model: `${name}/any` }] as const),
    ...Object.values(models).flatMap((model) => (model.baseUrl ? [[new URL(model.baseUrl).host, model] as const] : [])),
  ]);
  const serverFields = (
    <>
      <Field label={words.name} name="name" required />
      <Field label={t.address} name="url" type="url" required />
    </>
  );
  const addServer = (): unknown =>
    ask(t.addServer, serverFields, (text) =>
      engine.settings.change({ mcpServers: { ...mcpServers, [text("name")]: { url: text("url") } } }),
    );
  return (
    <>
      <Group
        title={t.catalogue}
        about={workspace.hub ? t.catalogueOnHub : t.catalogueAbout}
        action={<AddButton label={t.addModel} onClick={() => editModel()} />}
      >
        <Item label={words.assistant} about={t.assistantAbout}>
          {standing(undefined)}
        </Item>
        {Object.entries(models).map(([name, model]) => (
          <Item
            key={name}
            label={name}
            about={model.baseUrl ? `${model.model} · ${endpointOf(model).root}` : model.model}
          >
            <IconButton icon={Pencil} label={t.edit(name)} onClick={() => editModel(name, model)} />
            <IconButton
              icon={Trash2}
              label={common.removeNamed(name)}
              onClick={() => changeSettings({ models: without(models, name) })}
            />
            {standing(name)}
          </Item>
        ))}
      </Group>
      <Group title={t.providers} about={workspace.hub ? t.providersOnHub : t.providersAbout}>
        {Array.from(services, ([label, model]) => (
          <Key key={label} label={label} model={model} />
        ))}
      </Group>
      <Group title={t.servers} about={t.serversAbout} action={<AddButton label={t.addServer} onClick={addServer} />}>
        {Object.keys(mcpServers).length === 0 && <Item label={<span className="muted">{t.noServers}</span>} />}
        {Object.entries(mcpServers).map(([name, server]) => (
          <Item key={name} label={name} about={describeServer(server)}>
            <IconButton
              icon={Trash2}
              label={common.removeNamed(name)}
              onClick={() => changeSettings({ mcpServers: without(mcpServers, name) })}
            />
          </Item>
        ))}
      </Group>
    </>
  );
}
