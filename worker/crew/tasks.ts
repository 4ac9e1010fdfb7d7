// The backlog of a project that has no forge: tasks that are elements of its ledger.

import { BothyError } from "../errors.ts";
import type { Issue, Issues } from "../forges/forge.ts";
import type { Author } from "../ledger/change-set.ts";
import { KEY } from "../ledger/keys.ts";
import { Workspace } from "../workspace/workspace.ts";
import { decide } from "./context.ts";

const FOLDER = "@crew/tasks/";

async function allTasks(workspace: Workspace): Promise<Issue[]> {
  const rows = await Workspace.engineOf(workspace).records.scan<{ value?: Issue }>({ prefix: KEY.element(FOLDER) });
  return rows.flatMap(([, { value }]) => value ?? []).sort((a, b) => Number(b.id) - Number(a.id));
}

const save = (workspace: Workspace, task: Issue, by: Author, reason: string): Promise<void> =>
  decide(workspace, FOLDER + task.id, JSON.parse(JSON.stringify(task)), by, reason);

export function ledgerTasks(workspace: Workspace, by: Author): Issues {
  const view = async (id: string): Promise<Issue> => {
    const task = (await allTasks(workspace)).find((each) => each.id === id);
    if (task) return task;
    throw new BothyError("no-issue", `There is no task ${id} here, and the project has no forge.`);
  };
  return {
    view,
    list: async (limit, words = "") => {
      const holds = ({ title, body }: Issue): boolean =>
        words
          .toLowerCase()
          .split(/\s+/)
          .every((word) => `${title} ${body}`.toLowerCase().includes(word));
      return (await allTasks(workspace)).filter((task) => task.isOpen && holds(task)).slice(0, limit);
    },
    comment: async (id, body) => {
      const task = await view(id);
      await save(
        workspace,
        { ...task, comments: [...(task.comments ?? []), { author: by.name, body }] },
        by,
        `Comment on task ${id}`,
      );
    },
  };
}

export async function addTask(workspace: Workspace, title: string, body: string, by: Author): Promise<Issue> {
  const task = {
    id: String(Number((await allTasks(workspace))[0]?.id ?? 0) + 1),
    title,
    body,
    isOpen: true,
    labels: [],
  };
  await save(workspace, task, by, `Add task ${task.id}: ${title}`);
  return task;
}

export async function closeTask(workspace: Workspace, id: string, by: Author): Promise<void> {
  const task = (await allTasks(workspace)).find((each) => each.id === id);
  if (task?.isOpen) await save(workspace, { ...task, isOpen: false }, by, `Close task ${id}`);
}
