// `bothy shell`

import { detectEnvironments } from "../../../worker/agent/project.ts";
import { startShell } from "../../../worker/sandbox/shell.ts";
import { type GuestFlags, reportLanding, say, variablesOf, withGuest, withStreams } from "../guest.ts";
import { EXIT, type Invocation } from "../invocation.ts";

export function shell({ folder, options }: Invocation<GuestFlags>): Promise<number> {
  const env = variablesOf(options);
  return withGuest(folder, options, async (machine, workspace) => {
    const view = await workspace.view();
    const wanted = options.with || options.root ? [] : await detectEnvironments(view.peek);
    if (wanted.length > 0 && process.stderr.isTTY)
      say(`This shell has only the base tools. For this folder's files: bothy shell --with ${wanted.join(",")}`);
    let hasLanded = true;
    const { exitCode, interrupted, notices } = await withStreams(workspace, async (streams, follow) => {
      const job = await startShell(machine, view, {
        ...streams,
        env,
        onLanded: (landed) => {
          hasLanded = reportLanding(landed);
        },
      });
      follow(job);
      return job.finished;
    });
    for (const sentence of notices) say(sentence);
    return hasLanded || interrupted ? exitCode : EXIT.execFailed;
  });
}
