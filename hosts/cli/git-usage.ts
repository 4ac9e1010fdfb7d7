// The usage of `bothy git`.

import type { Command } from "commander";
import { lazily } from "./frame.ts";
import type { Handler } from "./invocation.ts";

type Handlers = typeof import("./commands/git.ts");

export function addGitCommands(program: Command): void {
  const git = program.command("git").description("Git, with a receipt for each step and undo");
  const add = (usage: string, description: string, handler: keyof Handlers): Command =>
    git
      .command(usage, { isDefault: handler === "status" })
      .description(description)
      .option("--json", "print JSON")
      .action(lazily(async () => (await import("./commands/git.ts"))[handler] as Handler<unknown>));

  add("status", "show the branch, and what has changed", "status");
  add("init", "turn Git on in this folder", "init").option("-b, --branch <name>", "name the first branch");
  add("clone <address> [dir]", "clone over HTTPS or SSH into a new folder, or into this one with `.`", "clone")
    .option("-b, --branch <name>", "start on this branch")
    .option("--depth <count>", "fetch only this many commits of each branch");
  add("diff [paths...]", "show the changes that are not staged", "diff")
    .option("--staged", "show those that are staged")
    .option("--commit <name>", "show what this commit changed")
    .option("--full", "leave nothing out");
  add("log [from]", "list commits, newest first", "log").option("-n, --limit <count>", "show this many (default: 30)");
  add("stage <paths...>", "stage files or folders", "stage").alias("add");
  add("unstage [paths...]", "take changes out of the next commit", "unstage");
  add("discard <paths...>", "put files back as they are staged", "discard");
  add("commit [paths...]", "commit what is staged, and these paths", "commit")
    .option("-m, --message <text>", "the commit's message")
    .option("-a, --all", "first stage the changes to every tracked file");
  add("branch [name] [from]", "list the branches, or make one", "branch").option(
    "-d, --delete",
    "delete it, if it is merged or pushed",
  );
  add("switch <name>", "switch to a branch", "switchTo").option("-c, --create", "make it first");
  add("merge [name]", "merge a branch into this one", "merge").option("--abort", "give up the merge that is under way");
  add("take <side> <paths...>", "settle conflicts with the whole of `ours` or `theirs`", "take");
  add("remote [name] [address]", "list the remotes, or set one", "remote").option("--remove", "remove it");
  add("author <name> <email>", "set who commits in this repository", "author");
  add("fetch [remote]", "fetch a remote's branches and tags", "fetch");
  add("pull", "fetch, and merge this branch's upstream", "pull");
  add("push [remote]", "push this branch, never by force", "push");
  add("login <address>", "keep a token for a Git server or a forge in the keychain", "login").option(
    "--user <name>",
    "where the server wants a particular one",
  );
  add("logout <address>", "remove that token", "logout");
}
