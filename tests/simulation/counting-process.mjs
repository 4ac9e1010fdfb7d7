// Counts up in several files at once through the built library, printing each count that is acknowledged.

import { writeSync } from "node:fs";
import { openWorkspace } from "../../dist/node/index.js";

const [folder, home, times, ...paths] = process.argv.slice(2);
const workspace = await openWorkspace(folder, { home });
const view = await workspace.view();
for (let done = 0; done < Number(times); ) {
  const command = await view.startCommand();
  let counts;
  try {
    counts = await Promise.all(
      paths.map(async (path) => Number.parseInt(Buffer.from(await command.read(path, 0, 99)), 10)),
    );
  } catch {
    // Another process is between moving a file aside and placing the new one.
    continue;
  }
  const changes = paths.map((path, index) => ({
    op: "write",
    path,
    content: Buffer.from(`${counts[index] + 1} ${process.pid}`),
  }));
  if ((await command.land(changes, { reason: "count" })).outcome !== "committed") continue;
  writeSync(1, `${counts[0] + 1}\n`);
  done++;
}
await workspace.close();
