// The questions that the Agents view asks, and the preview of an issue that has no address.

import { HARNESSES, type HarnessKind, type MemberView } from "../../worker/crew/api.ts";
import { architectRequest } from "../../worker/crew/grouping.ts";
import type { Issue } from "../../worker/forges/forge.ts";
import { engine } from "../engine.ts";
import Markdown from "../markdown/markdown.tsx";
import { askText, Dialog, SubmitButton } from "../parts/dialogs.tsx";
import { showOverlay } from "../parts/overlays.tsx";
import { words } from "../parts/strings.ts";
import { toast } from "../parts/toasts.tsx";
import { crew, shownAgent } from "./crew.ts";
import { t } from "./strings.ts";

const field = (form: FormData, name: string): string | undefined => String(form.get(name) ?? "").trim() || undefined;

export async function askSpawn(issue?: Issue): Promise<void> {
  const protocols = await crew.protocols();
  const spawn = (form: FormData): unknown =>
    crew.spawn({
      issue: issue?.id,
      task: field(form, "task"),
      protocol: field(form, "protocol"),
      harness: field(form, "harness") as HarnessKind,
    });
  await showOverlay((close) => (
    <Dialog
      title={issue ? `${issue.id}: ${issue.title}` : t.start}
      onClose={close}
      onSubmit={spawn}
      buttons={<SubmitButton label={t.start} />}
    >
      <label className="labelled">
        {issue ? t.more : t.task}
        <textarea name="task" className="field long" rows={4} required={!issue} />
      </label>
      <label className="labelled">
        {t.protocol}
        <select name="protocol" className="field">
          <option value="">{t.asSet}</option>
          {protocols.map(({ name, phases }) => (
            <option key={name} value={name}>{`${name}: ${phases.join(", ")}`}</option>
          ))}
        </select>
      </label>
      <label className="labelled">
        {t.harness}
        <select name="harness" className="field">
          <option value="">{t.asSet}</option>
          {HARNESSES.filter((kind) => kind !== "custom").map((kind) => (
            <option key={kind}>{kind}</option>
          ))}
        </select>
      </label>
      <p className="muted small">{t.onHost}</p>
    </Dialog>
  ));
}

export async function askArchitect(main: MemberView): Promise<void> {
  const { defaultModel } = await engine.settings.read();
  const ask = async (form: FormData): Promise<void> => {
    await crew.send({
      to: "architect:main",
      text: architectRequest(field(form, "name") ?? "", field(form, "purpose") ?? ""),
    });
    shownAgent.set("architect:main");
  };
  const lacksModel = main.harness === "built-in" && !main.model && (!defaultModel || defaultModel === "assistant");
  await showOverlay((close) => (
    <Dialog title={t.addArchitect} onClose={close} onSubmit={ask} buttons={<SubmitButton label={t.askMain} />}>
      <label className="labelled">
        {words.name}
        <input name="name" className="field" required pattern="[A-Za-z0-9][\w\-]{0,39}" autoCapitalize="none" />
      </label>
      <label className="labelled">
        {t.purpose}
        <textarea name="purpose" className="field long" rows={3} required />
      </label>
      <p className="muted small">{lacksModel ? t.mainNeedsModel : t.askMainAbout}</p>
    </Dialog>
  ));
}

/** It stays open, with the words, for as long as `use` fails. */
export async function askWords(title: string, label: string, use: (text: string) => Promise<unknown>): Promise<void> {
  await showOverlay((close) => (
    <Dialog
      title={title}
      onClose={close}
      onSubmit={(form) => use(field(form, "text") ?? "")}
      buttons={<SubmitButton label={t.send} />}
    >
      <label className="labelled">
        <span className="verbatim">{label}</span>
        <textarea name="text" className="field long" rows={4} required />
      </label>
    </Dialog>
  ));
}

export const askMessage = (name: string, label: string, worded = (text: string): string => text): Promise<void> =>
  askWords(t.message(name), label, (text) =>
    crew.send({ to: name, text: worded(text) }).then(() => toast(t.sent(name))),
  );

export async function showIssue(issue: Issue): Promise<void> {
  if (issue.url && /^https?:/.test(issue.url)) return void open(issue.url, "_blank", "noreferrer");
  const text = [issue.body, ...(issue.comments ?? []).map(({ author, body }) => `**${author}:** ${body}`)].join("\n\n");
  const isWanted = await showOverlay<boolean>((close) => (
    <Dialog
      title={`${issue.id}: ${issue.title}`}
      onClose={close}
      onSubmit={() => close(true)}
      buttons={issue.isOpen && <SubmitButton label={t.start} />}
    >
      <Markdown text={text} />
    </Dialog>
  ));
  if (isWanted) await askSpawn(issue);
}

export async function askIssue(): Promise<void> {
  let found: Issue | undefined;
  await askText({ title: t.openIssue, label: t.issueId, action: t.open }, async (id) => {
    found = await crew.issue({ id });
  });
  if (found) await showIssue(found);
}
