// Chooses the model, and takes its key.

import { type ReactNode, type SyntheticEvent, useState } from "react";
import { type Api, type ModelChoice, PROVIDERS, type Thinking } from "../../worker/agent/models/providers.ts";
import type { Settings } from "../../worker/app/engine.ts";
import { useAnswer, useEngine } from "../engine.ts";

const CUSTOM = "custom";

interface Props {
  readonly settings: Settings;
  readonly onSave: (settings: Settings) => Promise<void>;
  readonly onClose: () => void;
}

function fieldsOf(choice: ModelChoice | undefined): { provider: string; id: string; baseUrl: string } {
  if (choice?.baseUrl) return { provider: CUSTOM, id: choice.model, baseUrl: choice.baseUrl };
  const [provider = "anthropic", ...id] = choice?.model.split("/") ?? [];
  return { provider, id: id.join("/"), baseUrl: "" };
}

function open(dialog: HTMLDialogElement | null): void {
  dialog?.showModal();
}

export function ModelDialog({ settings, onSave, onClose }: Props): ReactNode {
  const engine = useEngine();
  const [fields, setFields] = useState({
    ...fieldsOf(settings.model),
    api: settings.model?.api ?? "",
    thinking: settings.model?.thinking ?? "",
    key: "",
  });
  const [problem, setProblem] = useState<string>();
  const [removals, setRemovals] = useState(0);
  const { provider, id, baseUrl, key } = fields;
  const api = (fields.api || undefined) as Api | undefined;
  const thinking = (fields.thinking || undefined) as Thinking | undefined;
  const model: ModelChoice =
    provider === CUSTOM
      ? { model: id.trim(), baseUrl: baseUrl.trim(), api, thinking }
      : { model: `${provider}/${id.trim()}`, thinking };
  const hasKey = useAnswer(
    ({ settings }) => settings.hasKey(model).catch(() => false),
    JSON.stringify([model, removals]),
  );
  const bind = (name: keyof typeof fields): object => ({
    className: "field",
    value: fields[name],
    autoCapitalize: "none",
    spellCheck: false,
    onChange: ({ target }: { target: HTMLInputElement }) => setFields({ ...fields, [name]: target.value }),
  });
  const save = async (event: SyntheticEvent): Promise<void> => {
    event.preventDefault();
    try {
      if (key.trim()) await engine.settings.setKey(model, key.trim());
      await onSave({ ...settings, model });
      onClose();
    } catch (error) {
      setProblem((error as Error).message);
    }
  };
  const forgetKey = (): void => void engine.settings.setKey(model, "").then(() => setRemovals(removals + 1));

  return (
    <dialog ref={open} className="model-dialog" aria-label="Model settings" onClose={onClose}>
      <form onSubmit={save}>
        <h2>Model</h2>
        <label>
          Service
          <select {...bind("provider")}>
            {[...PROVIDERS].map(([name, { label }]) => (
              <option key={name} value={name}>
                {label}
              </option>
            ))}
            <option value={CUSTOM}>Another</option>
          </select>
        </label>
        {provider === CUSTOM && (
          <label>
            Address
            <input {...bind("baseUrl")} type="url" required placeholder="http://127.0.0.1:8080/v1" />
          </label>
        )}
        {provider === CUSTOM && (
          <label>
            API
            <select {...bind("api")}>
              <option value="">Chat Completions</option>
              <option value="responses">Responses</option>
              <option value="messages">Messages</option>
            </select>
          </label>
        )}
        <label>
          Model id
          <input {...bind("id")} required placeholder="As the service names it" />
        </label>
        <label>
          Thinking
          <select {...bind("thinking")}>
            <option value="">Default</option>
            <option value="off">Off</option>
            <option value="high">High</option>
            <option value="max">Max</option>
          </select>
        </label>
        <label>
          Key
          <input
            {...bind("key")}
            type="password"
            autoComplete="off"
            placeholder={hasKey ? "Stored" : "If it needs one"}
          />
        </label>
        <p className="muted small">
          The key is kept encrypted in this browser, and goes only to this service. So do the files that the agent
          reads.
        </p>
        {problem && (
          <p className="notice" role="alert">
            {problem}
          </p>
        )}
        <footer className="row">
          {hasKey && (
            <button type="button" className="button" onClick={forgetKey}>
              Forget the key
            </button>
          )}
          <span className="grow" />
          <button type="button" className="button" onClick={onClose}>
            Cancel
          </button>
          <button type="submit" className="button primary">
            Save
          </button>
        </footer>
      </form>
    </dialog>
  );
}
