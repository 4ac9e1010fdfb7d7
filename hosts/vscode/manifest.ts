// The extension's manifest. Each command is one line here: its title, icon, key, and the menus that it is in.

import root from "../../package.json" with { type: "json" };
import { GROUPINGS } from "../../worker/crew/grouping.ts";

interface Entry {
  readonly title: string;
  readonly icon?: string;
  /** After Ctrl+K B, or ⌘K B. */
  readonly key?: string;
  /** In the diff editor, by itself. */
  readonly diffKey?: string;
  /** By menu, when it shows there, and its group. */
  readonly menus?: readonly (readonly [menu: string, when: string, group?: string])[];
  readonly isUnlisted?: boolean;
}

type Menu = NonNullable<Entry["menus"]>[number];

const onTitle = (view: string, more = ""): Menu => ["view/title", `view == bothy.${view}${more}`, "navigation"];
const onRow = (kinds: string, group = "1_steer"): Menu => [
  "view/item/context",
  `view =~ /^bothy\\./ && viewItem =~ /${kinds}/`,
  group,
];
const inEditor = (when: string): Menu => ["editor/context", `bothy.hub == live && ${when}`, "bothy"];
const inDiff: Menu = ["editor/title", "resourceScheme == bothy && isInDiffEditor", "navigation"];
const onComment = (menu: string, title: string, icon?: string): Entry => ({
  title,
  icon,
  isUnlisted: true,
  menus: [[`comments/${menu}`, "commentController == bothy", "inline"]],
});
const GROUPING_ICONS = { stage: "layers", area: "folder", architect: "organization" };
const capital = (word: string): string => word.replace(/^./, (first) => first.toUpperCase());

const ENTRIES: Readonly<Record<string, Entry>> = {
  startHub: { title: "Start the Hub" },
  connect: { title: "Connect to a Hub" },
  spawn: { title: "Spawn a Builder", icon: "add", key: "s", menus: [onTitle("agents"), onRow("issue", "inline")] },
  send: { title: "Send a Message", icon: "comment", key: "m", menus: [onRow("builder|architect")] },
  openTerminal: { title: "Open an Agent's Terminal", icon: "terminal", key: "t", menus: [onRow("builder|architect")] },
  openChanges: { title: "Show a Builder's Changes", icon: "diff", key: "d", menus: [onRow("builder", "inline")] },
  approve: { title: "Approve", icon: "check", key: "a", menus: [onRow("gate|proposal", "inline")] },
  reject: { title: "Send Back", icon: "discard", menus: [onRow("gate|proposal")] },
  merge: { title: "Merge", icon: "git-merge", menus: [onRow("approved", "inline")] },
  retry: { title: "Let a Failed Builder Go On", icon: "debug-continue", menus: [onRow("failed", "inline")] },
  cleanUp: { title: "Clean Up a Builder", menus: [onRow("builder", "3_end")] },
  addArchitect: { title: "Add an Architect", icon: "person-add", key: "n", menus: [onTitle("workspace")] },
  openIssue: { title: "Open an Issue by Its Id", icon: "issues", key: "i", menus: [onTitle("backlog")] },
  addTask: { title: "Add a Task", icon: "add", menus: [onTitle("backlog")] },
  searchBacklog: { title: "Search the Backlog", icon: "search", menus: [onTitle("backlog")] },
  refreshBacklog: { title: "Refresh the Backlog", icon: "refresh", menus: [onTitle("backlog")] },
  startDevServer: { title: "Start a Dev Server", key: "v", menus: [onRow("quiet", "2_serve")] },
  stopDevServer: { title: "Stop a Dev Server", key: "x", menus: [onRow("serving", "2_serve")] },
  runTask: { title: "Run a Task", icon: "play", key: "r", menus: [onTitle("workspace")] },
  undoRun: { title: "Undo a Run", key: "u" },
  why: { title: "Why This Line?", key: "y", menus: [inEditor("resourceScheme == file")] },
  cycleGrouping: { title: "Cycle the Grouping of Agents", key: "g" },
  ...Object.fromEntries(
    GROUPINGS.map((by) => [
      `groupBy${capital(by)}`,
      {
        title: `Group by ${capital(by)}`,
        icon: GROUPING_ICONS[by],
        menus: [onTitle("agents", ` && bothy.nextGrouping == ${by}`)],
      },
    ]),
  ),
  firstFile: { title: "First Changed File", diffKey: "ctrl+alt+home" },
  nextFile: { title: "Next Changed File", icon: "arrow-right", diffKey: "ctrl+alt+pagedown", menus: [inDiff] },
  firstHunk: { title: "First Hunk", diffKey: "alt+home" },
  nextHunk: { title: "Next Hunk", diffKey: "alt+pagedown" },
  forwardFile: { title: "Forward This File to a Builder", key: "f", menus: [inEditor("editorTextFocus")] },
  forwardHunk: { title: "Forward This Hunk to a Builder", key: "h", menus: [inEditor("resourceScheme == bothy")] },
  forwardSelection: { title: "Forward the Selection to a Builder", key: "l", menus: [inEditor("editorHasSelection")] },
  openPreview: {
    title: "Review in the Preview",
    icon: "comment-discussion",
    key: "p",
    menus: [["editor/title", "editorLangId == markdown && !activeCustomEditorId", "navigation"]],
  },
  addComment: onComment("commentThread/context", "Comment"),
  editComment: onComment("comment/title", "Edit", "edit"),
  deleteComment: onComment("comment/title", "Delete", "trash"),
  cancelComment: onComment("comment/context", "Cancel"),
  saveComment: onComment("comment/context", "Save"),
};

const entries = Object.entries(ENTRIES).map(([name, entry]) => ({ ...entry, command: `bothy.${name}` }));
const menus: Record<string, object[]> = {
  commandPalette: entries.filter(({ isUnlisted }) => isUnlisted).map(({ command }) => ({ command, when: "false" })),
};
for (const { command, menus: own = [] } of entries)
  for (const [menu, when, group] of own) menus[menu] = [...(menus[menu] ?? []), { command, when, group }];

const welcome = (view: string, when: string, contents: string): object => ({ view: `bothy.${view}`, when, contents });

export const MANIFEST = {
  name: "bothy",
  publisher: "bothy",
  displayName: "Bothy",
  description: "Steer Bothy's crews and review their work",
  version: root.version,
  license: root.license,
  engines: { vscode: "^1.100.0" },
  main: "extension.cjs",
  extensionKind: ["workspace"],
  activationEvents: ["onStartupFinished"],
  capabilities: {
    untrustedWorkspaces: { supported: false, description: "Bothy runs agents on this folder." },
    virtualWorkspaces: false,
  },
  contributes: {
    commands: entries.map(({ command, title, icon }) => ({
      command,
      title,
      category: "Bothy",
      icon: icon && `$(${icon})`,
    })),
    keybindings: entries.flatMap(({ command, key, diffKey }) => [
      ...(key ? [{ command, key: `ctrl+k b ${key}`, mac: `cmd+k b ${key}`, when: "!terminalFocus" }] : []),
      ...(diffKey ? [{ command, key: diffKey, when: "resourceScheme == bothy" }] : []),
    ]),
    menus,
    viewsContainers: { activitybar: [{ id: "bothy", title: "Bothy", icon: "icon.svg" }] },
    views: {
      bothy: Object.entries({
        waiting: "Waiting on You",
        agents: "Agents",
        workspace: "Workspace",
        backlog: "Backlog",
      }).map(([id, name]) => ({ id: `bothy.${id}`, name, icon: "icon.svg" })),
    },
    viewsWelcome: [
      welcome("waiting", "workbenchState == empty", "Open a folder to use Bothy."),
      welcome(
        "waiting",
        "bothy.hub == lost",
        [
          "No hub is running. Start one in the background, here or with: bothy hub start",
          "[Start the Hub](command:bothy.startHub)",
          "Or [connect to another](command:bothy.connect).",
        ].join("\n"),
      ),
      welcome("waiting", "bothy.hub == live", "Nothing waits on you."),
      welcome("agents", "bothy.hub == live", "No builder is at work.\n[Spawn a Builder](command:bothy.spawn)"),
      welcome("backlog", "bothy.hub == live", "Nothing is open."),
    ],
    customEditors: [
      {
        viewType: "bothy.preview",
        displayName: "Bothy review",
        selector: [{ filenamePattern: "*.md" }],
        priority: "option",
      },
    ],
    configuration: {
      title: "Bothy",
      // A repository's own settings must not choose what is run.
      properties: {
        "bothy.command": {
          type: "string",
          default: "bothy",
          scope: "machine",
          description: "The path of the bothy command.",
        },
      },
    },
  },
};
