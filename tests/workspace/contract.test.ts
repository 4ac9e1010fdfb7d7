import { test } from "vitest";
import { openWorkspace } from "../../hosts/node/workspace/open.ts";
import { scratchFolder } from "../support/scratch.ts";
import { runCase, workspaceContract } from "./contract/index.ts";

test.each(Object.keys(workspaceContract))("in a folder, %s", (name) =>
  runCase(name, () => openWorkspace(scratchFolder(), { home: scratchFolder() })),
);
