// What a crew reads from the main checkout, afresh each time: protocols, instructions and lessons.

import { z } from "zod";
import { toText } from "../core/bytes.ts";
import { BothyError } from "../errors.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { type Phase, type Protocol, SHIPPED } from "./protocols.ts";

const FOLDER = ".bothy/protocols";
const MAX_BYTES = 64 * 1024;
const GUIDES = [["AGENTS.md", "CLAUDE.md"], ["LESSONS.md"]];

const word = z.string().regex(/^[\w-]{1,40}$/);
const PHASE = z.strictObject({
  name: word,
  /** For a phase that the extended protocol lacks. By default it goes before the one that merges. */
  after: word.optional(),
  prompt: z.string().optional(),
  document: z
    .string()
    .regex(/^(?![/-])(?!.*\.\.)[\w{}./-]+$/)
    .optional(),
  reports: z.boolean().optional(),
  builds: z.boolean().optional(),
  checks: z.array(z.string()).optional(),
  isReviewed: z.boolean().optional(),
  followsPlan: z.boolean().optional(),
  gate: word.optional(),
  merges: z.boolean().optional(),
});
const FORMAT = z.strictObject({
  extends: z.enum(Object.keys(SHIPPED)).optional(),
  about: z.string().optional(),
  maxRounds: z.int().min(0).max(20).optional(),
  phases: z.array(PHASE).max(30).default([]),
});

async function readText(workspace: Workspace, path: string): Promise<string | undefined> {
  // As an agent, so that a link cannot lead to a secret.
  const view = await workspace.view({ author: { kind: "agent", name: "crew" }, mode: "read-only" });
  const real = await view.resolve(path).catch(() => undefined);
  const isReadable = real !== undefined && view.mayRead(real) && (await view.stat(real))?.kind === "file";
  return isReadable ? toText(await view.peek.read(real, 0, MAX_BYTES)).replace(/^\ufeff/, "") : undefined;
}

function extended(name: string, text: string): Protocol {
  const own = FORMAT.parse(JSON.parse(text));
  const base = SHIPPED[own.extends ?? name];
  const phases = [...(base?.phases ?? [])];
  for (const { after, ...phase } of own.phases) {
    const at = phases.findIndex((each) => each.name === phase.name);
    const place = after
      ? phases.findIndex((each) => each.name === after) + 1
      : phases.findIndex(({ merges }) => merges);
    if (after && place === 0) throw new Error(`There is no phase ${after}.`);
    if (at >= 0) phases[at] = { ...(phases[at] as Phase), ...phase };
    else if (!phase.prompt) throw new Error(`The phase ${phase.name} needs a prompt.`);
    else phases.splice(place < 0 ? phases.length : place, 0, phase as Phase);
  }
  const merging = phases.filter(({ merges }) => merges);
  if (phases.length === 0 || merging.length > 1 || merging.some(({ gate, document }) => !gate || document))
    throw new Error("It needs a phase. At most one merges, and that one has a gate and no document.");
  return { about: own.about ?? base?.about ?? "", maxRounds: own.maxRounds ?? base?.maxRounds ?? 3, phases };
}

export async function protocolNames(workspace: Workspace): Promise<string[]> {
  const view = await workspace.view();
  const files = (await view.stat(FOLDER))?.kind === "folder" ? await view.list(FOLDER) : [];
  return [
    ...new Set([...Object.keys(SHIPPED), ...files.flatMap(({ name }) => /^([\w-]+)\.json$/.exec(name)?.[1] ?? [])]),
  ];
}

export async function readProtocol(workspace: Workspace, name: string): Promise<Protocol> {
  const names = await protocolNames(workspace);
  if (!names.includes(name))
    throw new BothyError("usage", `There is no protocol ${name}. There are: ${names.join(", ")}.`);
  const path = `${FOLDER}/${name}.json`;
  const text = await readText(workspace, path);
  try {
    return text === undefined && SHIPPED[name] ? SHIPPED[name] : extended(name, text ?? "");
  } catch (cause) {
    const why = cause instanceof z.ZodError ? z.prettifyError(cause) : (cause as Error).message;
    throw new BothyError("bad-settings", `${path} cannot be used: ${why}`, { cause });
  }
}

/** Empty if the project has none. */
export async function readGuidance(workspace: Workspace): Promise<string> {
  const sections: string[] = [];
  for (const names of GUIDES) {
    const texts = await Promise.all(names.map((name) => readText(workspace, name)));
    const at = texts.findIndex((text) => text?.trim());
    if (at >= 0) sections.push(`# ${names[at]}, as it is now\n\n${texts[at]?.trim()}`);
  }
  return sections.join("\n\n");
}
