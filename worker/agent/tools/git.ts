// The agent's Git tool. Its work loads with the first call.

import { z } from "zod";
import { defineTool } from "../tool.ts";

const schema = z.object({
  action: z.enum([
    ...(["status", "diff", "log", "stage", "unstage", "commit", "branch", "switch", "merge", "abort_merge"] as const),
    ...(["init", "clone", "fetch", "pull", "push"] as const),
  ]),
  paths: z.array(z.string()).optional().describe("Files or folders; . is all. With commit, they are staged first."),
  message: z.string().optional(),
  name: z.string().optional().describe("A branch, commit or remote; for clone, the address. Without it, branch lists."),
  staged: z.boolean().optional().describe("For diff."),
  create: z.boolean().optional().describe("For switch."),
});

export type GitCall = z.output<typeof schema>;

export const git = defineTool({
  name: "git",
  description:
    "Git, with the person's remotes and credentials, which commands lack. A push needs their approval, " +
    "as does a commit unless the branch is your own. Nothing is ever forced.",
  schema,
  execute: async (input, context) => (await import("./git-work.ts")).carryOutGit(input, context),
});
