// Each method of a crew: the shape of its request, and who may call it.

import { z } from "zod";
import type { CrewApi } from "./api.ts";
import { CHOICE } from "./settings.ts";

export const MAX_MESSAGE_CHARACTERS = 100_000;

/** Each includes those before it. */
export type Caller = "person" | "architect" | "agent";

const word = z.string().min(1).max(200);
const text = z.string().trim().min(1).max(MAX_MESSAGE_CHARACTERS);
const name = word;
const flag = z.boolean().optional();
const size = z.int().min(1).max(1000);
const NEW_NAME = z
  .string()
  .regex(
    /^(?!architect$)[a-z0-9][a-z0-9_-]{0,39}$/i,
    "A name has up to 40 letters, digits, hyphens and underscores, and is not `architect`",
  );

export const CREW_METHODS: {
  readonly [Name in keyof CrewApi]: readonly [who: Caller, about: string, shape: z.ZodRawShape];
} = {
  status: ["agent", "List the architects and builders, with what each is doing", {}],
  spawn: [
    "architect",
    "Start a builder in its own worktree, on an issue or on a task that says all it needs to know",
    {
      ...CHOICE.shape,
      issue: word.optional(),
      task: text.optional(),
      name: NEW_NAME.optional(),
      protocol: word.optional(),
      architect: word.optional(),
      area: word.optional(),
      isReadOnly: flag,
      with: z.array(word).optional(),
      root: z.string().optional(),
    },
  ],
  addArchitect: [
    "architect",
    "Add an architect, with a brief that says what it is responsible for",
    { ...CHOICE.shape, name: NEW_NAME, brief: text, isReadOnly: flag },
  ],
  send: [
    "agent",
    "Send a message to a builder by its name, to `architect` (your own) or to `architect:NAME`",
    { to: word, text, id: word.optional() },
  ],
  diff: ["agent", "Show a builder's changes since its branch left the base", { name, client: word.optional() }],
  file: [
    "person",
    "Read one of a builder's files at a commit",
    { name, commit: z.string().regex(/^[\da-f]{40,64}$/), path: z.string().max(4096) },
  ],
  approve: [
    "person",
    "Open the gate that a builder waits at",
    { name, digest: word.optional(), client: word.optional() },
  ],
  reject: ["person", "Send a builder back from its gate", { name, reason: text.optional() }],
  merge: ["architect", "Merge a builder's work, once a person has approved it", { name }],
  consult: [
    "architect",
    "Have the reviewers read a builder's spec, plan or diff",
    { name, subject: z.enum(["spec", "plan", "diff"]).optional(), reviewers: z.array(CHOICE).min(1).max(8).optional() },
  ],
  rollBack: ["architect", "Take a builder back to the start of a phase", { name, phase: word }],
  retry: ["architect", "Let a builder that has failed go on", { name }],
  cleanUp: [
    "person",
    "Remove a builder or an architect. Work that was not merged is saved under a ref",
    { name, force: flag },
  ],
  receipts: ["person", "List a builder's receipts, also after it was cleaned up", { name }],
  devServer: ["person", "Start or stop a builder's dev server", { name, isOn: z.boolean() }],
  terminal: ["person", "Read an agent's terminal", { name, offset: z.int().min(0).optional() }],
  type: [
    "person",
    "Type into an agent's terminal",
    {
      name,
      keys: z.string().max(MAX_MESSAGE_CHARACTERS).optional(),
      size: z.strictObject({ columns: size, rows: size }).optional(),
    },
  ],
  backlog: ["agent", "List the open issues, or those that hold some words", { words: word.optional() }],
  issue: ["agent", "Read an issue, with its comments", { id: word }],
  comment: ["person", "Comment on an issue", { id: word, body: text }],
  addTask: [
    "architect",
    "Add a task to the backlog of a project that has no forge",
    { title: word, body: text.optional() },
  ],
  protocols: ["agent", "List the protocols that a builder can follow", {}],
};

/** These choose what runs on the host or where code is sent, or speak for a person, so no agent gives them. */
export const PERSONAL_FIELDS = ["harness", "command", "model", "reviewers", "root", "architect", "client"] as const;
