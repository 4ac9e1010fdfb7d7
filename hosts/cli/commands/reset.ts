// `bothy env reset`

import { EXIT, type Invocation } from "../invocation.ts";
import { notice } from "../output.ts";
import { withWorkspace } from "../workspace.ts";

export function reset({ folder }: Invocation): Promise<number> {
  return withWorkspace(folder, async ({ installed }) => {
    await installed.reset();
    notice("This workspace's sandboxes start from their environments again. Its files were not touched.");
    return EXIT.done;
  });
}
