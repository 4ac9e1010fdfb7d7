// Where a message is typed, with its mentions and attachments.

import { ArrowUp, AtSign, Camera, Paperclip, Plus, Square } from "lucide-react";
import {
  type ClipboardEvent,
  type DragEvent,
  type KeyboardEvent,
  type ReactNode,
  useEffect,
  useId,
  useLayoutEffect,
  useRef,
  useState,
} from "react";
import { nameOf, parentOf } from "../../worker/workspace/paths.ts";
import { engine, workspace } from "../engine.ts";
import { pickFiles } from "../files/transfers.ts";
import { viewerFor } from "../files/viewers.ts";
import { never, useAnswer, useStore } from "../hooks.ts";
import { IconButton } from "../parts/icon-button.tsx";
import { type Action, MenuButton } from "../parts/menus.tsx";
import { useSuggestions } from "../parts/suggestions.tsx";
import { attempt, toast } from "../parts/toasts.tsx";
import { useCommands } from "../shell/commands.ts";
import { recall, remember } from "../store.ts";
import { PickedFile } from "./attachments.tsx";
import { post } from "./outbox.ts";
import { insertion, mentionOf } from "./requests.ts";
import { t } from "./strings.ts";

const MAX_ATTACHED_BYTES = 32 * 2 ** 20;
const MAX_SUGGESTED = 8;
const MENTION_SO_FAR = /(?<![\w@])@([^\s:"@]*)$/;

/** A touch keyboard has no Shift+Enter, so there Enter breaks the line. */
export const isSendKey = (event: KeyboardEvent): boolean =>
  event.key === "Enter" &&
  !event.shiftKey &&
  !event.nativeEvent.isComposing &&
  event.keyCode !== 229 &&
  (event.ctrlKey || event.metaKey || !matchMedia("(pointer: coarse)").matches);

interface Props {
  readonly run: string;
  readonly isWorking: boolean;
  /** The buttons that choose the model and the mode. */
  readonly children: ReactNode;
}

export function Composer({ run, isWorking, children }: Props): ReactNode {
  const draftKey = `draft/${workspace.id}/${run}`;
  const field = useRef<HTMLTextAreaElement>(null);
  const [text, setText] = useState(() => recall(draftKey) ?? "");
  const [files, setFiles] = useState<readonly { readonly key: string; readonly file: File }[]>([]);
  /** Where the caret is, while a mention may be being typed. */
  const [caret, setCaret] = useState<number>();
  const inserted = useStore(insertion);

  useEffect(() => remember(draftKey, text || undefined), [draftKey, text]);
  useEffect(() => {
    if (!inserted) return;
    setText((typed) => (/\S$/.test(typed) ? `${typed} ` : typed) + inserted);
    insertion.set("");
  }, [inserted]);
  useLayoutEffect(() => {
    const element = field.current as HTMLElement;
    element.style.height = "";
    if (text) element.style.height = `${element.scrollHeight}px`;
  }, [text]);

  const type = (words: string, from: number, to = from): void => {
    const element = field.current as HTMLTextAreaElement;
    element.focus();
    element.setRangeText(words, from, to, "end");
    setText(element.value);
    setCaret(element.selectionStart);
  };
  const letters = caret === undefined ? undefined : MENTION_SO_FAR.exec(text.slice(0, caret))?.[1];
  const paths =
    useAnswer(async () => (letters === undefined ? [] : engine.search.paths(letters, MAX_SUGGESTED)), letters, never) ??
    [];
  const mentions = (letters === undefined || caret === undefined ? [] : paths).map((path) => ({
    label: nameOf(path),
    detail: parentOf(path),
    icon: viewerFor(path).icon,
    run: () => type(`${mentionOf(path)} `, (caret ?? 0) - (letters?.length ?? 0) - 1, caret),
  }));
  const suggestions = useSuggestions(useId(), t.mentionFile, mentions, letters, (action) => action.run());

  const attach = (picked: readonly File[]): void => {
    for (const { name } of picked.filter(({ size }) => size > MAX_ATTACHED_BYTES))
      toast(t.tooLarge(name), { isFailure: true });
    const fitting = picked
      .filter(({ size }) => size <= MAX_ATTACHED_BYTES)
      .map((file) => ({ key: crypto.randomUUID(), file }));
    setFiles((earlier) => [...earlier, ...fitting]);
  };
  const takeFiles = (event: ClipboardEvent | DragEvent, { files: given, types }: DataTransfer): void => {
    // Office programs copy a picture of the text along with the text.
    if (given.length === 0 || (types.includes("text/plain") && types.includes("text/html"))) return;
    event.preventDefault();
    attach([...given]);
  };
  const ways = (): Action[] => [
    { label: t.attachFiles, icon: Paperclip, run: async () => attach(await pickFiles()) },
    {
      label: t.takePhoto,
      icon: Camera,
      run: async () => attach(await pickFiles({ accept: "image/*", capture: "environment" })),
    },
    { label: t.mentionFile, icon: AtSign, run: () => type(/\S$/.test(text) ? " @" : "@", text.length) },
  ];
  const stop = (): Promise<void> => attempt(() => engine.runs.stop(run));
  useCommands(() => [...ways(), isWorking && { label: t.stopAgent, icon: Square, keys: "Mod+.", run: stop }]);

  const maySend = text.trim() !== "" || files.length > 0;
  const send = (): void => {
    const picked = files.map(({ file }) => file);
    post(run, text.trim() || picked.map(({ name }) => name).join(", "), picked);
    setText("");
    setFiles([]);
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (suggestions.onKeyDown(event)) return;
    if (event.key === "Escape") setCaret(undefined);
    if (!isSendKey(event)) return;
    event.preventDefault();
    if (maySend) send();
  };

  return (
    <div className="composer">
      <div className="popover mentions" hidden={mentions.length === 0}>
        {suggestions.list}
      </div>
      {files.length > 0 && (
        <div className="attachments">
          {files.map(({ key, file }) => (
            <PickedFile key={key} file={file} onRemove={() => setFiles(files.filter((other) => other.key !== key))} />
          ))}
        </div>
      )}
      <textarea
        ref={field}
        {...suggestions.inputProps}
        data-workplace
        aria-label={t.message}
        placeholder={isWorking ? t.steer : t.placeholder}
        rows={2}
        value={text}
        onChange={({ target }) => {
          setText(target.value);
          setCaret(target.selectionStart);
        }}
        onBlur={() => setCaret(undefined)}
        onKeyDown={onKeyDown}
        onPaste={(event) => takeFiles(event, event.clipboardData)}
        onDrop={(event) => takeFiles(event, event.dataTransfer)}
      />
      <div className="row">
        <MenuButton icon={Plus} label={t.attach} actions={() => [ways()]} />
        {children}
        {isWorking && !maySend ? (
          <IconButton className="send stop" icon={Square} label={t.stop} onClick={stop} />
        ) : (
          <IconButton className="send" icon={ArrowUp} label={t.send} disabled={!maySend} onClick={send} />
        )}
      </div>
    </div>
  );
}
