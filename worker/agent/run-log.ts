// A journal that is being written: all of it in memory, and each new entry in the store before anything acts on it.

import { BothyError } from "../errors.ts";
import type { Logs } from "../ledger/logs.ts";
import type { Entry } from "./journal.ts";

export interface RunLog {
  readonly journal: readonly Entry[];
  /** Adds to the journal, durably. */
  record(entry: Entry): Promise<void>;
}

export async function openRunLog(logs: Logs, name: string, onEntry: (entry: Entry) => void): Promise<RunLog> {
  const journal = await logs.read<Entry>(name);
  return {
    journal,
    record: async (entry) => {
      // A result that a power cut loses is made again from its receipt, so it need not wait for the disk.
      const relaxed = entry.type === "result";
      // Whoever resumed the run last has it. Two writers would give one call two results.
      const length = await logs.appendAt(name, journal.length, entry, { relaxed });
      if (length > journal.length) throw new BothyError("run-taken-over", "The run has been resumed somewhere else.");
      if (length < journal.length) throw new BothyError("no-run", "The run has been deleted or rewound.");
      journal.push(entry);
      onEntry(entry);
    },
  };
}
