// The guard that another maker's agent asks before each tool call. It refuses with status 2, also when it breaks.

import { lstatSync, readFileSync, readlinkSync, realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, isAbsolute, join, sep } from "node:path";

export interface Bounds {
  readonly root: string;
  /** Not scratch space, even where they lie in it. */
  readonly closed: readonly string[];
  readonly isReadOnly: boolean;
}

const WRITES = /^(write|edit|multiedit|notebookedit|write_file|replace|patch|apply_patch)$/i;
const RUNS = /^(bash|run_shell_command)$/i;
const PATCHED = /^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$/gm;
/** One command of the crew's, with nothing that a shell would expand or chain. */
const ONLY_SPEAKS = /^bothy crew( +([\w:#.,=/-]+|'[^']*'|"[^"$`\\]*"))*$/;
const MAX_LINKS = 40;

/**
 * Where a write would land, through links that exist or dangle.
 * `..` is taken after the link before it, as the kernel does.
 */
function landingOf(path: string, links = 0): string {
  if (links > MAX_LINKS) throw new Error("There are too many links.");
  if (dirname(path) === path) return path;
  const place = join(landingOf(dirname(path), links), basename(path));
  if (!lstatSync(place, { throwIfNoEntry: false })?.isSymbolicLink()) return place;
  const target = readlinkSync(place);
  return landingOf(isAbsolute(target) ? target : dirname(place) + sep + target, links + 1);
}

const isWithin = (folder: string, path: string): boolean => (path + sep).startsWith(landingOf(folder) + sep);

function refusalOf(
  { root, closed, isReadOnly }: Bounds,
  tool: string,
  input: Record<string, string | undefined>,
  cwd: string,
): string | undefined {
  if (isReadOnly) return RUNS.test(tool) && ONLY_SPEAKS.test(input.command ?? "") ? undefined : "You may only read.";
  if (RUNS.test(tool)) return undefined;
  const patched = Array.from((input.patchText ?? "").matchAll(PATCHED), ([, path]) => path as string);
  const paths = [input.file_path ?? input.notebook_path ?? input.filePath ?? [], patched].flat();
  if (paths.length === 0) throw new Error("The call names no file.");
  const isScratch = (path: string): boolean =>
    [tmpdir(), "/tmp"].some((folder) => isWithin(folder, path)) && !closed.some((folder) => isWithin(folder, path));
  const stray = paths
    .map((path) => landingOf(isAbsolute(path) ? path : cwd + sep + path))
    .find((path) => !isWithin(root, path) && !isScratch(path));
  return stray && `${stray} is outside your worktree. Write only under ${realpathSync(root)}.`;
}

try {
  const bounds: Bounds = JSON.parse(process.argv[2] as string);
  const {
    tool_name: tool,
    tool_input: input,
    cwd = bounds.root,
    hook_event_name: event,
  } = JSON.parse(readFileSync(0, "utf8"));
  if (typeof tool !== "string") throw new Error("The call names no tool.");
  const isGuarded = WRITES.test(tool) || RUNS.test(tool);
  const refusal = isGuarded && refusalOf(bounds, tool, input, cwd);
  if (refusal) {
    process.stderr.write(refusal);
    process.exitCode = 2;
  } else if (isGuarded && event === "PreToolUse") {
    process.stdout.write(JSON.stringify({ hookSpecificOutput: { hookEventName: event, permissionDecision: "allow" } }));
  }
} catch (error) {
  process.stderr.write(`Bothy's guard could not decide, so it refuses: ${(error as Error).message}`);
  process.exitCode = 2;
}
