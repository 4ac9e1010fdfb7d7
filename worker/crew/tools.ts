// A crew's methods as an agent's tools. Each is made from the method's own description and shape.

import { z } from "zod";
import { cutToFit, type Tool } from "../agent/tool.ts";
import type { BuilderDiff, CrewApi } from "./api.ts";
import { CREW_METHODS, PERSONAL_FIELDS } from "./methods.ts";

const READING: readonly string[] = ["status", "diff", "backlog", "issue", "protocols"];

export const patchOf = (files: BuilderDiff["files"]): string =>
  files.map(({ path, change, patch }) => `=== ${path} (${change})\n${patch}`).join("\n");

export interface CrewTool extends Omit<Tool, "execute"> {
  /** With the same `callId`, a message is not sent twice. */
  call(input: object, callId?: string): Promise<string>;
}

export function crewTools(crew: CrewApi, isArchitect: boolean): CrewTool[] {
  const offered = Object.entries(CREW_METHODS).filter(
    ([, [who]]) => who === "agent" || (who === "architect" && isArchitect),
  );
  return offered.map(([method, [, about, shape]]) => {
    const hidden: readonly string[] = [...PERSONAL_FIELDS, ...(method === "send" ? ["id"] : [])];
    const fields = Object.entries(shape).filter(([name]) => !hidden.includes(name));
    return {
      name: `crew_${method.replace(/[A-Z]/g, (capital) => `_${capital.toLowerCase()}`)}`,
      description: `${about}.`,
      isReadOnly: READING.includes(method),
      // Some models write null for what they leave out.
      schema: z.object(
        Object.fromEntries(
          fields.map(([name, type]) => [name, type instanceof z.ZodOptional ? type.nullable() : type]),
        ),
      ),
      call: async (input, id) => {
        const request = Object.fromEntries(
          Object.entries({ ...input, ...(method === "send" && { id }) }).filter(([, value]) => value != null),
        );
        const result = await (crew[method as keyof CrewApi] as (request: object) => Promise<unknown>)(request);
        return method === "diff" ? patchOf((result as BuilderDiff).files) : (JSON.stringify(result) ?? "Done.");
      },
    };
  });
}

export const asAgentTool = ({ call, ...tool }: CrewTool): Tool => ({
  ...tool,
  execute: async (input, { receipt, redactor, goingOutside }) => {
    if (!tool.isReadOnly && tool.name !== "crew_send") await goingOutside();
    return { text: await cutToFit(await call(input as object, receipt.id), redactor) };
  },
});
