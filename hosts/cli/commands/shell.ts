// `bothy shell`

import { startShell } from "../../../worker/sandbox/shell.ts";
import { type GuestFlags, reportLanding, say, variablesOf, withGuest, withStreams } from "../guest.ts";
import { EXIT, type Invocation } from "../invocation.ts";

export function shell({ folder, options }: Invocation<GuestFlags>): Promise<number> {
  const env = variablesOf(options);
  return withGuest(folder, options, async (machine, workspace, keepInstalled) => {
    const view = await workspace.view();
    let hasLanded = true;
    const { exitCode, interrupted, notices } = await withStreams(async (streams, follow) => {
      const job = await startShell(machine, view, {
        ...streams,
        env,
        onLanded: ({ landing }) => {
          hasLanded = !landing || reportLanding(landing);
        },
      });
      follow(job);
      return job.finished;
    });
    for (const sentence of notices) say(sentence);
    // Closing the terminal is an ordinary way to leave a shell.
    if (interrupted !== "fault") await keepInstalled();
    return hasLanded || interrupted ? exitCode : EXIT.execFailed;
  });
}
