// `bothy verify`

import { EXIT, type Invocation } from "../invocation.ts";
import { counted, notice, oneLine, print, printJson } from "../output.ts";
import { busyIn } from "../workspace.ts";

export async function verify({ folder, options }: Invocation): Promise<number> {
  const verification = await busyIn(folder, "Checking the history", (workspace) => workspace.verify());
  const { ok, commits, contents, head, problems } = verification;
  if (options.json) printJson(verification);
  else if (ok) {
    print(`The history is sound: ${counted(commits, "commit")} and ${counted(contents, "stored version")} checked.`);
    if (head) print(`Its latest hash is ${head}.`);
  } else {
    for (const problem of problems) print(oneLine(problem));
    notice(
      `The history has ${counted(problems.length, "problem")}. Nothing was changed, and your files are not affected.`,
    );
  }
  return ok ? EXIT.done : EXIT.failed;
}
