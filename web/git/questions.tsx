// What Git may have to ask before it can go on: an address, an author, or a token.

import type { ComponentProps, ReactNode } from "react";
import type { GitStatus } from "../../worker/git/status.ts";
import { embedder, engine } from "../engine.ts";
import { askText, Dialog, SubmitButton } from "../parts/dialogs.tsx";
import { showOverlay } from "../parts/overlays.tsx";
import { t } from "./strings.ts";

function Field({ label, ...rest }: ComponentProps<"input"> & { readonly label: string }): ReactNode {
  return (
    <label className="labelled">
      {label}
      <input className="field" autoCapitalize="none" autoComplete="off" spellCheck={false} {...rest} />
    </label>
  );
}

/** False when the person cancels. */
async function askForm(
  title: string,
  action: string,
  fields: ReactNode,
  use: (value: (name: string) => string) => Promise<unknown>,
): Promise<boolean> {
  let isDone = false;
  const submit = async (form: FormData): Promise<void> => {
    await use((name) => String(form.get(name)).trim());
    isDone = true;
  };
  await showOverlay((close) => (
    <Dialog title={title} onClose={close} onSubmit={submit} buttons={<SubmitButton label={action} />}>
      {fields}
    </Dialog>
  ));
  return isDone;
}

export function askAuthor({ identity }: GitStatus): Promise<boolean> {
  const fields = (
    <>
      <Field label={t.yourName} name="name" defaultValue={identity?.name} required />
      <Field label={t.email} name="email" type="email" defaultValue={identity?.email} required />
    </>
  );
  return askForm(t.author, t.save, fields, (value) =>
    engine.git.setIdentity({ name: value("name"), email: value("email") }),
  );
}

export function askToken(address: string): Promise<boolean> {
  if (embedder) return embedder.enterGitToken(address);
  const fields = (
    <>
      <Field label={t.token} name="token" type="password" required />
      <Field label={t.user} name="user" />
      <p className="muted small">{t.tokenAbout}</p>
    </>
  );
  return askForm(t.signInTo(new URL(address).host), t.signIn, fields, (value) =>
    engine.git.signIn(address, { username: value("user") || "x-access-token", password: value("token") }),
  );
}

/** The remote that fetching and pushing use. */
export const remoteOf = ({ remotes, upstream }: GitStatus): GitStatus["remotes"][number] | undefined =>
  remotes.find(({ name }) => name === (upstream?.name.split("/")[0] ?? "origin")) ?? remotes[0];

export function askRemote(status: GitStatus): Promise<void> {
  const { name = "origin", address } = remoteOf(status) ?? {};
  const question = { title: t.setRemote, label: t.address, action: t.save, initial: address, hint: t.addressHint };
  return askText(question, (typed) => engine.git.setRemote(name, typed));
}

/** Asks for what the work turns out to lack, and tries again, until the person cancels. */
export async function asking<T>(work: () => Promise<T>, address?: string, status?: GitStatus): Promise<T> {
  try {
    return await work();
  } catch (error) {
    const { code } = Object(error);
    const isAnswered =
      (code === "git-sign-in" && address && (await askToken(address))) ||
      (code === "git-identity" && status && (await askAuthor(status)));
    if (!isAnswered) throw error;
    return asking(work, address, status);
  }
}
