// `bothy runs`: lists, searches, renames, exports and deletes conversations.

import { deleteRun, exportRun, findRun, listRuns, renameRun } from "../../../worker/agent/conversations.ts";
import { type Entry, journalOf } from "../../../worker/agent/journal.ts";
import { totalUsage } from "../../../worker/agent/usage.ts";
import { EXIT, type Invocation } from "../invocation.ts";
import { notice, oneLine, paint, print, printable, printJson } from "../output.ts";
import { localTime } from "../receipts.ts";
import { printRewound, rewindTo } from "../run-rewind.ts";
import { withWorkspace } from "../workspace.ts";

export const list = ({ folder, args, options }: Invocation): Promise<number> =>
  withWorkspace(folder, async ({ logs }) => {
    const runs = await listRuns(logs, args.join(" "));
    if (options.json) printJson(runs);
    else if (runs.length === 0) notice(args.length > 0 ? "No conversation holds that." : "There are no runs here yet.");
    else {
      for (const { id, time, title, excerpt } of runs) {
        print(`${paint("yellow", id)}  ${localTime(time)}  ${oneLine(title)}`);
        if (excerpt && excerpt !== title) print(paint("dim", `  ${oneLine(excerpt)}`));
      }
    }
    return EXIT.done;
  });

export const exportOne = ({ folder, args: [run = ""], options }: Invocation): Promise<number> =>
  withWorkspace(folder, async ({ logs }) => {
    if (options.json) {
      const journal = await logs.read<Entry>(journalOf(run));
      printJson({ ...(await findRun(logs, run)), usage: totalUsage(journal), journal });
    } else {
      const markdown = await exportRun(logs, run);
      process.stdout.write(process.stdout.isTTY ? printable(markdown) : markdown);
    }
    return EXIT.done;
  });

export const rename = ({ folder, args: [run = "", ...words], options }: Invocation): Promise<number> =>
  withWorkspace(folder, async ({ logs }) => {
    await renameRun(logs, run, words.join(" "));
    if (options.json) printJson(await findRun(logs, run));
    else print(`Renamed ${run}.`);
    return EXIT.done;
  });

export const rewind = ({ folder, args: [run = "", number], options }: Invocation): Promise<number> =>
  withWorkspace(folder, async (workspace) => {
    const rewound = await rewindTo(workspace, (await findRun(workspace.logs, run)).id, number);
    if (options.json) printJson(rewound);
    else printRewound(rewound);
    return rewound.left.length > 0 ? EXIT.failed : EXIT.done;
  });

export const remove = ({ folder, args: [run = ""], options }: Invocation): Promise<number> =>
  withWorkspace(folder, async (workspace) => {
    await deleteRun(workspace, run);
    if (options.json) printJson({ id: run });
    else print(`Deleted the conversation of ${run}. Its changes and their receipts stay.`);
    return EXIT.done;
  });
