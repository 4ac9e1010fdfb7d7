// Every conversation, the latest first, to search and switch between.

import { MessagesSquare, Search } from "lucide-react";
import { type ReactNode, useState } from "react";
import { engine } from "../engine.ts";
import { useAnswer } from "../hooks.ts";
import { Empty, Spinner } from "../parts/empty.tsx";
import { When } from "../parts/formats.tsx";
import { changesConversations } from "./conversation.ts";
import { t } from "./strings.ts";

const focus = (element: HTMLElement | null): void => element?.focus();

interface Props {
  readonly current: string;
  readonly onChoose: (run: string) => void;
}

export default function ConversationList({ current, onChoose }: Props): ReactNode {
  const [typed, setTyped] = useState("");
  const runs = useAnswer(() => engine.runs.list(typed), typed, changesConversations);
  const working = useAnswer(() => engine.runs.working(), "", changesConversations) ?? [];
  return (
    <div className="column conversations">
      <div className="field row search-field">
        <Search className="muted" />
        <input
          ref={focus}
          type="search"
          data-workplace
          aria-label={t.searchConversations}
          placeholder={t.searchConversations}
          value={typed}
          onChange={({ target }) => setTyped(target.value)}
          onKeyDown={({ key }) => key === "Escape" && onChoose(current)}
        />
      </div>
      {runs?.length === 0 && <Empty icon={MessagesSquare} title={t.noConversations} about={t.noConversationsAbout} />}
      <ul className="scroll" hidden={!runs?.length}>
        {runs?.map(({ id, title, time, excerpt }) => (
          <li key={id}>
            <button type="button" className="link-row" aria-current={id === current} onClick={() => onChoose(id)}>
              <span className="grow">{title}</span>
              {working.includes(id) && <Spinner />}
              <small className="muted">
                <When time={time} />
              </small>
              {excerpt && <small className="muted excerpt">{excerpt}</small>}
            </button>
          </li>
        ))}
      </ul>
    </div>
  );
}
