// The day's work through the methods that the app's screens and the VS Code extension call, wherever their engine is.

import type { EngineEvent } from "../../worker/app/engine.ts";
import type { ListedReceipt } from "../../worker/app/history.ts";
import type { OpenedSheet } from "../../worker/app/sheets.ts";
import type { ShownProposal } from "../../worker/workspace/review.ts";
import type { Verification } from "../../worker/workspace/verify.ts";
import type { Project } from "./project.ts";
import { NEW_LINE, OLD_LINE, REWRITE, REWRITTEN, SORTING, type Step } from "./steps.ts";

export interface App {
  /** `method` is such as `files.save`. */
  call<T>(method: string, ...args: unknown[]): Promise<T>;
  /** Resolves, once it hears, to the function that stops it. */
  listen(onEvent: (event: EngineEvent) => void): Promise<() => void>;
}

const REASON = "Benchmark";

/** For a method that only begins its work. */
async function callUntil(
  { call, listen }: App,
  isLast: (event: EngineEvent) => boolean,
  ...request: Parameters<App["call"]>
): Promise<void> {
  let end = (): void => {};
  const ended = new Promise<void>((resolve) => {
    end = resolve;
  });
  const stop = await listen((event) => isLast(event) && end());
  await Promise.all([call(...request), ended]).finally(stop);
}

async function changeFiles(app: App, { notes }: Project, step: Step): Promise<void> {
  const { call } = app;
  await step("Search every file", () => call("search.lines", { text: "quarry 1234" }));
  const changed = notes.replace(OLD_LINE, NEW_LINE);
  await step("Change a line of a long file", () => call("files.save", "notes.md", changed, notes, REASON));

  const size = { rows: 24, columns: 80 };
  await step("A command rewrites a tenth of the files", () =>
    callUntil(app, ({ type }) => type === "terminal-exit", "terminals.open", "rewrite", size, REWRITE),
  );
  const [rewrite] = await call<ListedReceipt[]>("history.log", 1);
  if (rewrite?.reason !== REWRITE) throw new Error("The command changed nothing.");
  await step("Its diff", () => call("history.diff", rewrite.id));
  await step("Why a file is as it is", () => call("history.log", 50, { path: REWRITTEN }));
  await step("Undo it", () => call("history.undo", rewrite.id));
  await step("The history", () => call("history.log", 50));

  const hasEnded = (event: EngineEvent): boolean => event.type === "run" && !event.live;
  const [proposal] = await step("An agent proposes the same", async () => {
    await callUntil(app, hasEnded, "runs.send", "rbenchmark", { id: "task", text: `run \`${REWRITE}\`` });
    return call<ShownProposal[]>("review.list");
  });
  if (!proposal) throw new Error("The agent proposed nothing.");
  await step("Approve that", () => call("review.approve", proposal.id, { digest: proposal.digest }));
}

async function changeSheets({ call }: App, { rows }: Project, step: Step): Promise<void> {
  const open = (path: string): Promise<OpenedSheet> => call("sheets.open", path);
  const edit = async (path: string, change: object): Promise<unknown> =>
    call("sheets.edit", (await open(path)).at, [change], REASON);
  const page = Array.from({ length: 100 }, (_, row) => 899 + row);
  await step("Read a page of a CSV file", async () => call("sheets.cells", (await open("orders.csv")).at, page, 0, 3));
  await step("Set a cell in it", () => edit("orders.csv", { op: "set", cell: "C900", value: 7 }));
  await step("Sort it", () => edit("orders.csv", SORTING(rows)));
  const [sheet] = (await open("orders.csv")).sheets;
  await step("Save it as a workbook", () => call("sheets.saveAs", "orders.csv", "orders.xlsx", sheet?.name, REASON));
  await edit("orders.xlsx", { op: "set", cell: "E2", value: "=C2*D2" });
  await step("Fill a column of that with a formula", () =>
    edit("orders.xlsx", { op: "fill", range: `E2:E${rows + 1}` }),
  );
}

export async function workInApp(app: App, project: Project, step: Step): Promise<void> {
  const { call } = app;
  await changeFiles(app, project, step);
  await changeSheets(app, project, step);
  await call("git.init");
  await call("git.setIdentity", { name: "Ann", email: "ann@example.com" });
  await step("Git: commit every file", () => call("git.commit", "Start", [""]));
  await step("Git: status", () => call("git.status"));
  const { problems } = await step("Verify", () => call<Verification>("machine.verify"));
  if (problems.length > 0) throw new Error(problems.join("\n"));
  await step("Export the files as a zip", () => call("transfers.zip", ""));
}
