// Sorts the commands in `bothy --help` under headings, and says what to do after a command line that is wrong.

import type { Command } from "commander";

const GROUPS = {
  "Work:": "app run exec shell sheet git crew",
  "Review and history:": "review log show why undo trash restore",
  "Agents:": "runs model key policy trust mcp",
  "With others:": "serve share join sync invite unshare hub site",
  "Set-up and upkeep:": "env network doctor verify gc purge forget export import",
};

/** What people type from habit. */
const HABITS: Readonly<Record<string, string>> = {
  init: "Any folder is a workspace already. Try `bothy run`, `bothy exec` or `bothy serve` in it.",
  status: "`bothy review` lists the changes that wait for you, and `bothy log` those that have landed.",
  diff: "`bothy show ID` gives the diff of anything in `bothy log` or `bothy review`.",
  approve: "That is `bothy review approve ID`, or for a builder `bothy crew approve NAME`.",
  chat: "`bothy run` with no task is a chat.",
  login: "Bothy has no account. `bothy key set` stores a model's key.",
};

/** Such as `bothy crew spawn`. */
export const fullName = (command: Command): string =>
  command.parent ? `${fullName(command.parent)} ${command.name()}` : command.name();

export const helpHint = (command: Command): string => `Run \`${fullName(command)} --help\` to see what it takes.`;

function pointToHelp(command: Command): void {
  command.showHelpAfterError(helpHint(command));
  command.commands.forEach(pointToHelp);
}

/** Call it once every command has been added. */
export function arrangeHelp(program: Command): void {
  const places = Object.entries(GROUPS).flatMap(([heading, names]) =>
    names.split(" ").map((name) => ({ heading, name })),
  );
  const placeOf = (command: Command): number => places.findIndex(({ name }) => name === command.name());
  // Commander lists them, and their headings, in the order of this array.
  (program.commands as Command[]).sort((a, b) => placeOf(a) - placeOf(b));
  for (const command of program.commands) command.helpGroup(places[placeOf(command)]?.heading ?? "Commands:");
  program.commandsGroup("Set-up and upkeep:").helpCommand(true);
  pointToHelp(program);
  const [, , typed = ""] = process.argv;
  if (Object.hasOwn(HABITS, typed)) program.showSuggestionAfterError(false).showHelpAfterError(HABITS[typed]);
}
