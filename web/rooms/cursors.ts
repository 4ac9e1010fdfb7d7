// Shows the other members' cursors and selections in a text editor, and notes this one's.

import { type Extension, StateEffect } from "@codemirror/state";
import {
  Decoration,
  type DecorationSet,
  type EditorView,
  ViewPlugin,
  type ViewUpdate,
  WidgetType,
} from "@codemirror/view";
import { colourOf, notePlace, present } from "./presence.ts";

const moved = StateEffect.define<null>();

class Caret extends WidgetType {
  readonly #name: string;

  constructor(name: string) {
    super();
    this.#name = name;
  }

  override eq(other: Caret): boolean {
    return other.#name === this.#name;
  }

  toDOM(): HTMLElement {
    const caret = Object.assign(document.createElement("span"), { className: "peer-caret" });
    // The name is drawn by the style sheet, so that it is never part of the text.
    caret.dataset.name = this.#name;
    caret.style.setProperty("--peer", colourOf(this.#name));
    return caret;
  }
}

function cursorsIn(path: string, { state: { doc } }: EditorView): DecorationSet {
  const ranges = present.get().flatMap(({ path: there, cursor, name }) => {
    if (there !== path || !cursor) return [];
    const anchor = Math.min(cursor.anchor, doc.length);
    const head = Math.min(cursor.head, doc.length);
    const caret = Decoration.widget({ widget: new Caret(name), side: 1 }).range(head);
    const mark = Decoration.mark({ class: "peer-selection", attributes: { style: `--peer: ${colourOf(name)}` } });
    return anchor === head ? [caret] : [caret, mark.range(Math.min(anchor, head), Math.max(anchor, head))];
  });
  return Decoration.set(ranges, true);
}

export function sharedCursors(path: string): Extension {
  return ViewPlugin.define(
    (editor) => {
      const plugin = {
        decorations: cursorsIn(path, editor),
        destroy: present.subscribe(() => editor.dispatch({ effects: moved.of(null) })),
        update: ({ transactions, changes, selectionSet, docChanged, state }: ViewUpdate): void => {
          const haveMoved = transactions.some(({ effects }) => effects.some((effect) => effect.is(moved)));
          plugin.decorations = haveMoved ? cursorsIn(path, editor) : plugin.decorations.map(changes);
          const { anchor, head } = state.selection.main;
          if (selectionSet || docChanged) notePlace(path, { cursor: { anchor, head } });
        },
      };
      return plugin;
    },
    { decorations: ({ decorations }) => decorations },
  );
}
