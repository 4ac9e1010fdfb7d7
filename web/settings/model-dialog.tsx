// Adds a model to the catalogue or changes one, and takes its key.

import "./settings.css";
import { type ComponentProps, type ReactNode, useState } from "react";
import { type Api, type ModelChoice, PROVIDERS, THINKING, type Thinking } from "../../worker/agent/models/providers.ts";
import { t as chat } from "../chat/strings.ts";
import { embedder, engine, workspace } from "../engine.ts";
import { Dialog, SubmitButton } from "../parts/dialogs.tsx";
import { showOverlay } from "../parts/overlays.tsx";
import { words } from "../parts/strings.ts";
import { t } from "./model-strings.ts";

const CUSTOM = "custom";

export function Field({ label, ...rest }: ComponentProps<"input"> & { readonly label: string }): ReactNode {
  return (
    <label className="labelled">
      {label}
      <input className="field" autoCapitalize="none" autoComplete="off" spellCheck={false} {...rest} />
    </label>
  );
}

function Select({
  label,
  options,
  ...rest
}: ComponentProps<"select"> & { readonly label: string; readonly options: Record<string, string> }): ReactNode {
  return (
    <label className="labelled">
      {label}
      <select className="field" {...rest}>
        {Object.entries(options).map(([value, text]) => (
          <option key={value} value={value}>
            {text}
          </option>
        ))}
      </select>
    </label>
  );
}

async function save(form: FormData, formerName: string | undefined): Promise<ModelChoice> {
  const text = (name: string): string | undefined => String(form.get(name) ?? "").trim() || undefined;
  const [provider, id = "", key] = ["provider", "id", "key"].map(text);
  const [input, output, contextTokens] = ["input", "output", "context"].map((name) =>
    text(name) ? Number(text(name)) : undefined,
  );
  const model: ModelChoice = {
    model: provider === CUSTOM ? id : `${provider}/${id}`,
    baseUrl: text("baseUrl"),
    api: text("api") as Api | undefined,
    thinking: text("thinking") as Thinking | undefined,
    price: (input ?? output) === undefined ? undefined : { input: input ?? 0, output: output ?? 0 },
    contextTokens,
  };
  const name = text("name") ?? id;
  const { models, defaultModel } = await engine.settings.read();
  if (name !== formerName && Object.hasOwn(models, name))
    throw Object.assign(new Error(t.nameTaken(name)), { code: "path-taken" });
  if (key) await engine.settings.setKey(model, key);
  const others = Object.entries(models).filter(([other]) => other !== formerName);
  // The first model takes the assistant's place.
  const isDefault = formerName ? defaultModel === formerName : others.length === 0;
  await engine.settings.change({
    models: Object.fromEntries([...others, [name, model]]),
    defaultModel: isDefault ? name : defaultModel,
  });
  return model;
}

interface Props {
  readonly name?: string;
  readonly model?: ModelChoice;
  readonly onClose: (saved?: ModelChoice) => void;
}

function ModelDialog({ name, model, onClose }: Props): ReactNode {
  const [prefix = "anthropic", ...rest] = model?.baseUrl ? [CUSTOM, model.model] : (model?.model.split("/") ?? []);
  const [provider, setProvider] = useState(prefix);
  const services = {
    ...Object.fromEntries(Array.from(PROVIDERS, ([key, { label }]) => [key, label])),
    [CUSTOM]: t.another,
  };
  const levels = { "": chat.usual, ...Object.fromEntries(THINKING.map((level) => [level, chat[level]])) };
  return (
    <Dialog
      title={name ? t.editModel : t.addModel}
      onClose={onClose}
      onSubmit={(form) => save(form, name).then(onClose)}
      buttons={<SubmitButton label={words.save} />}
    >
      <Select
        label={t.service}
        name="provider"
        options={services}
        value={provider}
        onChange={({ target }) => setProvider(target.value)}
      />
      {provider === CUSTOM && (
        <div className="fields">
          <Field
            label={t.address}
            name="baseUrl"
            type="url"
            required
            placeholder="http://127.0.0.1:8080/v1"
            defaultValue={model?.baseUrl}
          />
          <Select
            label={t.api}
            name="api"
            options={{ "": "Chat Completions", responses: "Responses", messages: "Messages" }}
            defaultValue={model?.api}
          />
        </div>
      )}
      <Field label={t.modelId} name="id" required placeholder={t.modelIdHint} defaultValue={rest.join("/")} />
      {!embedder && <Field label={t.key} name="key" type="password" placeholder={t.keyHint} />}
      <details>
        <summary className="muted">{t.more}</summary>
        <div className="fields">
          <Field label={words.name} name="name" placeholder={t.nameHint} defaultValue={name} />
          <Select label={chat.thinkingLevel} name="thinking" options={levels} defaultValue={model?.thinking} />
          <Field
            label={t.inputPrice}
            name="input"
            type="number"
            min={0}
            step="any"
            defaultValue={model?.price?.input}
          />
          <Field
            label={t.outputPrice}
            name="output"
            type="number"
            min={0}
            step="any"
            defaultValue={model?.price?.output}
          />
          <Field label={t.context} name="context" type="number" min={1000} defaultValue={model?.contextTokens} />
        </div>
      </details>
      <p className="muted small">{workspace.hub ? t.providersOnHub : t.providersAbout}</p>
    </Dialog>
  );
}

/** With no name, it adds one. Undefined when the person cancels. */
export const editModel = (name?: string, model?: ModelChoice): Promise<ModelChoice | undefined> =>
  showOverlay<ModelChoice>((close) => <ModelDialog name={name} model={model} onClose={close} />);
