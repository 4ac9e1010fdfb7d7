// The four views, and the count in the status bar.

import * as vscode from "vscode";
import { GROUPINGS, type Grouping, grouped, needsPerson, nextGrouping } from "../../worker/crew/grouping.ts";
import type { Commands } from "./commands.ts";
import { architectRow, builderRow, issueRow, proposalRow, questionRow, type Row, running, standingOf } from "./rows.ts";
import type { State } from "./state.ts";

interface Tree {
  readonly view: vscode.TreeView<Row>;
  refresh(): void;
}

function treeOf(name: string, rows: () => readonly Row[] | Promise<readonly Row[]>): Tree {
  const changes = new vscode.EventEmitter<void>();
  const treeDataProvider: vscode.TreeDataProvider<Row> = {
    onDidChangeTreeData: changes.event,
    getTreeItem: (row) => row,
    getChildren: async (row) => [...(row ? (row.children ?? []) : await rows())],
  };
  return { view: vscode.window.createTreeView(`bothy.${name}`, { treeDataProvider }), refresh: () => changes.fire() };
}

function groupRows({ crew }: State, by: Grouping): Row[] {
  return grouped(crew.value.builders, by).map(({ name, rows }) => ({
    id: `${by}/${name}`,
    label: name || "No area",
    description: String(rows.length),
    collapsibleState: vscode.TreeItemCollapsibleState.Expanded,
    command: by === "architect" ? running("openTerminal", { name: `architect:${name}` }) : undefined,
    children: rows.map(({ builder, aside }) =>
      builderRow(builder, `${aside} · ${standingOf(builder)}`, "openTerminal"),
    ),
  }));
}

function waitingRows({ crew, inbox }: State): Row[] {
  const builders = crew.value.builders.filter(needsPerson);
  return [
    ...inbox.value.questions.map(questionRow),
    ...builders.map((builder) =>
      builderRow(builder, `${standingOf(builder)} · ${builder.title}`, builder.gate ? "openChanges" : "openTerminal"),
    ),
    ...inbox.value.proposals.map(proposalRow),
  ];
}

export function showViews(state: State, { subscriptions, workspaceState }: vscode.ExtensionContext): Commands {
  const { connection, crew, inbox } = state;
  let by = GROUPINGS.find((each) => each === workspaceState.get("grouping")) ?? "stage";
  let words: string | undefined;
  const workspace = treeOf("workspace", () => crew.value.architects.map(architectRow));
  const agents = treeOf("agents", () => groupRows(state, by));
  const waiting = treeOf("waiting", () => waitingRows(state));
  const backlog: Tree = treeOf("backlog", async () => {
    backlog.view.message = undefined;
    const issues = connection.isLive ? connection.crew.backlog({ words }) : Promise.resolve([]);
    return (
      (await issues.catch((error: Error) => void Object.assign(backlog.view, { message: error.message })))?.map(
        issueRow,
      ) ?? []
    );
  });
  const count = vscode.window.createStatusBarItem("bothy.waiting", vscode.StatusBarAlignment.Left);
  subscriptions.push(workspace.view, agents.view, waiting.view, backlog.view, count);

  const showCount = (): void => {
    const { length } = waitingRows(state);
    const tooltip = connection.isLive
      ? `Bothy: ${length} waiting on you`
      : "Bothy: no hub is running. Click to start one.";
    const text = connection.isLive ? `$(inbox) ${length}` : "$(debug-disconnect) Bothy";
    Object.assign(count, {
      name: "Bothy",
      text,
      tooltip,
      command: connection.isLive ? "bothy.waiting.focus" : "bothy.startHub",
    }).show();
    waiting.view.badge = length > 0 ? { value: length, tooltip } : undefined;
    waiting.refresh();
  };
  const group = (wanted: Grouping): void => {
    by = wanted;
    agents.view.description = `by ${by}`;
    workspaceState.update("grouping", by);
    // The title's one button is whichever of three commands names the next grouping.
    vscode.commands.executeCommand("setContext", "bothy.nextGrouping", nextGrouping(by));
    agents.refresh();
  };
  let merged = 0;
  crew.onChange(() => {
    const before = merged;
    const now = crew.value.builders.filter((builder) => builder.state === "merged").length;
    merged = now;
    // A forge limits how often it is asked.
    for (const tree of [workspace, agents, ...(now > before ? [backlog] : [])]) tree.refresh();
    showCount();
  });
  inbox.onChange(showCount);
  connection.onEvent(({ type }) => {
    if (type !== "hello" && type !== "lost") return;
    backlog.refresh();
    showCount();
  });
  group(by);

  return {
    groupByStage: () => group("stage"),
    groupByArea: () => group("area"),
    groupByArchitect: () => group("architect"),
    cycleGrouping: () => group(nextGrouping(by)),
    refreshBacklog: backlog.refresh,
    searchBacklog: async () => {
      const typed = await vscode.window.showInputBox({
        title: "Search the backlog",
        prompt: "Leave it empty to list everything",
        value: words,
      });
      words = (typed ?? words)?.trim() || undefined;
      backlog.view.description = words;
      backlog.refresh();
    },
  };
}
