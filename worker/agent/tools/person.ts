// The tools by which a run talks to its person: a question, and a plan.

import { z } from "zod";
import { defineTool } from "../tool.ts";

const MARKS = { todo: "[ ]", doing: "[>]", done: "[x]" } as const;

export const askPerson = defineTool({
  name: "ask_person",
  description:
    "Ask the person something that only they can decide. Your turn ends, and their answer is the next message.",
  schema: z.object({
    question: z.string().min(1).max(2000),
    options: z
      .array(z.string().min(1).max(200))
      .max(9)
      .nullish()
      .describe("Answers to choose from; they may give another"),
  }),
  execute: async ({ question, options }) => ({
    text: "The question has been put to the person.",
    question: { text: question, options: options ?? [] },
  }),
});

export const updatePlan = defineTool({
  name: "update_plan",
  description: "For a task of many steps, show the person your whole plan. Call it again as steps are done.",
  schema: z.object({
    steps: z
      .array(z.object({ text: z.string().min(1).max(300), state: z.enum(["todo", "doing", "done"]) }))
      .min(1)
      .max(50),
  }),
  execute: async ({ steps }) => ({
    text: steps.map(({ text, state }) => `${MARKS[state]} ${text}`).join("\n"),
    isPlan: true,
  }),
});
