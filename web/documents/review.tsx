// A rendered Markdown document with its review comments.
// It knows no engine, so that an editor's extension can show it too.

import "./documents.css";
import { MessageSquarePlus, Pencil, Trash2 } from "lucide-react";
import { memo, type ReactNode, useMemo, useRef, useState } from "react";
import { type Block, readDocument } from "../../worker/documents/blocks.ts";
import type { CommentChange } from "../../worker/documents/comments.ts";
import type { Comment } from "../../worker/documents/markers.ts";
import Markdown from "../markdown/markdown.tsx";
import { IconButton } from "../parts/icon-button.tsx";
import { words } from "../parts/strings.ts";
import { attempt } from "../parts/toasts.tsx";
import { Composer } from "./composer.tsx";
import { t } from "./strings.ts";

interface Props {
  readonly text: string;
  readonly onChange: (change: CommentChange) => Promise<void>;
}

/** It holds what was shown when it opened, and outlives any change to the document. */
interface Writing {
  readonly block: Block;
  readonly comment?: Comment;
  readonly body: string;
}

const Rendered = memo(Markdown);

function nearest<T extends { readonly line: number }>(items: readonly T[], line: number): T | undefined {
  return items.toSorted((a, b) => Math.abs(a.line - line) - Math.abs(b.line - line))[0];
}

export function DocumentReview({ text, onChange }: Props): ReactNode {
  const { blocks, definitions } = useMemo(() => readDocument(text), [text]);
  const [writing, setWriting] = useState<Writing>();
  const article = useRef<HTMLElement>(null);
  const same =
    writing &&
    nearest(
      blocks.filter((block) => block.text === writing.block.text),
      writing.block.line,
    );
  const home = writing && (same ?? nearest(blocks, writing.block.line));
  const alike = home?.comments.filter(
    ({ author, body }) => author === writing?.comment?.author && body === writing.comment.body,
  );
  const edited = writing?.comment && nearest(alike ?? [], writing.comment.line);

  const focusOn = (block: Block | undefined): void =>
    article.current?.children[blocks.indexOf(block as Block)]?.querySelector<HTMLElement>(".add-comment")?.focus();
  const close = (): void => {
    setWriting(undefined);
    focusOn(home);
  };
  const submit = async ({ block, comment, body }: Writing): Promise<void> => {
    try {
      await onChange(
        comment ? { op: "edit", comment: edited ?? comment, body } : { op: "add", block: same ?? block, body },
      );
      close();
    } catch (error) {
      // The person has now been told, and sees what is there. A second try is a new comment on that.
      if (home && !(comment ? edited : same)) setWriting({ block: home, body });
      throw error;
    }
  };
  const composer = writing && (
    <Composer
      body={writing.body}
      action={writing.comment ? words.save : t.comment}
      onType={(body) => setWriting({ ...writing, body })}
      onSubmit={() => submit(writing)}
      onCancel={close}
    />
  );
  const seen = new Map<string, number>();
  return (
    <article ref={article} className="document">
      {blocks.map((block) => {
        seen.set(block.text, (seen.get(block.text) ?? 0) + 1);
        const remove = (comment: Comment): Promise<void> =>
          attempt(() => onChange({ op: "delete", comment }).then(() => focusOn(block)));
        return (
          <div key={`${seen.get(block.text)} ${block.text}`} className={`block ${block.isItem ? "list-item" : ""}`}>
            <Rendered text={block.text + definitions} />
            <IconButton
              className="add-comment"
              icon={MessageSquarePlus}
              label={t.commentOn(block.text.replace(/^[\s#>*+-]+/, "").slice(0, 40))}
              onClick={() => setWriting({ block, body: writing?.comment ? "" : (writing?.body ?? "") })}
            />
            {(block.comments.length > 0 || block === home) && (
              <div className="comment-thread">
                {block.comments.map((comment, index) =>
                  comment === edited ? (
                    <div key="edited">{composer}</div>
                  ) : (
                    <div key={index} className="comment">
                      <b>{comment.author}</b>
                      <IconButton
                        icon={Pencil}
                        label={t.editOf(comment.author)}
                        onClick={() => setWriting({ block, comment, body: comment.body })}
                      />
                      <IconButton icon={Trash2} label={t.deleteOf(comment.author)} onClick={() => remove(comment)} />
                      <p>{comment.body}</p>
                    </div>
                  ),
                )}
                {block === home && !edited && composer}
              </div>
            )}
          </div>
        );
      })}
      {!home && composer}
    </article>
  );
}
