// The part of the library that is the same on every host: the core, the ledger and the workspace.

export { type ByteEdit, Core, type Data, type LineEdit, type Merge } from "./core/core.ts";
export { type Json, JsonError, type JsonFault, type JsonLimits } from "./core/json.ts";
export { applyPatch, type Patched, unifiedDiff } from "./diff/unified.ts";
export type { Answer, Author, ChangeSet, Commit, Operation, Refusal } from "./ledger/change-set.ts";
export { Ledger, type Submission } from "./ledger/ledger.ts";
export type { Grant, Lease } from "./ledger/locks.ts";
export type { Folder } from "./ports/folder.ts";
export type { ChangeNotice, Clock, Lock, WorkspaceHost } from "./ports/host.ts";
export type { Store } from "./ports/store.ts";
export type { Command, Exit, Job, Limits, Machine, Progress, SandboxOptions, SandboxPort } from "./sandbox/port.ts";
export { type CommandResult, type RunOptions, runCommand } from "./sandbox/run-command.ts";
export type { CreateOptions } from "./sandbox/sandbox.ts";
export type { ExecOptions, ExecResult, SandboxProcess } from "./sandbox/sandbox-process.ts";
export { type ShellOptions, startShell } from "./sandbox/shell.ts";
export type { Role, WorkspaceOptions } from "./workspace/engine.ts";
export type { FileChange } from "./workspace/file-change.ts";
export type { Format, Parts } from "./workspace/format.ts";
export type { Diff, DiffHunk, DiffLine, FileDiff } from "./workspace/preview.ts";
export type { Change, Receipt } from "./workspace/receipts.ts";
export type { Approval, ApproveOptions, ProposalSummary, ShownProposal } from "./workspace/review.ts";
export type { ViewOptions } from "./workspace/session.ts";
export type { Undone } from "./workspace/undo.ts";
export type { Verification } from "./workspace/verify.ts";
export type { Landing, LandOptions, View } from "./workspace/view.ts";
export { type LockOptions, Workspace } from "./workspace/workspace.ts";
export type { WorkspaceView } from "./workspace/workspace-view.ts";
