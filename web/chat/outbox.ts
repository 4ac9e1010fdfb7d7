// Messages that the engine has not yet taken. Each keeps its id, so sending it again cannot post it twice.

import { engine, workspace } from "../engine.ts";
import { createStore, recall, remember } from "../store.ts";

export interface Outgoing {
  readonly id: string;
  readonly run: string;
  readonly text: string;
  /** They do not outlast a reload. */
  readonly files: readonly File[];
  /** The names of those that a reload has lost. */
  readonly lost?: string;
  readonly isSending?: boolean;
  readonly failure?: unknown;
}

const key = (): string => `outbox/${workspace.id}`;

function kept(): Outgoing[] {
  try {
    const rows: unknown[][] = JSON.parse(recall(key()) ?? "[]");
    return rows.map(([id, run, text, lost]) => ({
      id: String(id),
      run: String(run),
      text: String(text),
      files: [],
      lost: String(lost ?? ""),
    }));
  } catch {
    return [];
  }
}

export const outbox = createStore<readonly Outgoing[]>([]);
const rowOf = ({ id, run, text, files, lost }: Outgoing): string[] => [
  id,
  run,
  text,
  lost || files.map(({ name }) => name).join(", "),
];

export function restoreOutbox(): void {
  outbox.set(kept());
  outbox.subscribe(() => remember(key(), JSON.stringify(outbox.get().map(rowOf))));
}

export const discard = ({ id }: Outgoing): void => outbox.set(outbox.get().filter((other) => other.id !== id));

export async function deliver(message: Outgoing): Promise<void> {
  const { id, run, text, files } = message;
  const put = (state: Partial<Outgoing>): void =>
    outbox.set([...outbox.get().filter((other) => other.id !== id), { id, run, text, files, ...state }]);
  put({ isSending: true });
  try {
    const attachments = await Promise.all(
      files.map(async (file) => ({ name: file.name, bytes: new Uint8Array(await file.arrayBuffer()) })),
    );
    await engine.runs.send(run, { id, text, attachments });
    discard(message);
  } catch (failure) {
    put({ failure });
  }
}

export const post = (run: string, text: string, files: readonly File[] = []): Promise<void> =>
  deliver({ id: crypto.randomUUID(), run, text, files });
