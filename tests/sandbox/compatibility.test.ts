import { expect, test } from "vitest";
import { compileCore } from "../../hosts/node/core.ts";
import { instantiateCore } from "../../worker/core/instance.ts";
import { type Guest, readText } from "../../worker/sandbox/guest.ts";

interface Row {
  readonly name: string;
  readonly support: string;
  readonly note: string;
}

async function systemCalls() {
  const rows: Row[] = [];
  const guest: Guest = await instantiateCore(await compileCore(), {
    systemCall: (pointer: number, sizeBytes: number) => {
      const [, name = "", support = "", note = ""] = readText(guest, pointer, sizeBytes).split("\t");
      rows.push({ name, support, note });
    },
  });
  guest.exports.guestListSystemCalls();
  return rows.sort((a, b) => (a.name < b.name ? -1 : 1));
}

const listed = (rows: Row[]) => rows.map(({ name }) => `\`${name}\``).join(", ");

function page(rows: Row[]) {
  const [full = [], partial = [], missing = []] = ["full", "partial", "missing"].map((wanted) =>
    rows.filter(({ support }) => support === wanted),
  );
  const notes = [...new Set(partial.map(({ note }) => note))];
  return `# System calls in the sandbox

Of x86-64 Linux's system calls, ${full.length} are supported in full, ${partial.length} in part, and ${missing.length} are missing.

This page is generated from \`wasm-core/guest/kernel/system-calls/table.ts\`. To renew it, build and run
\`npx vitest run tests/sandbox/compatibility.test.ts --update\`.

## Full

${listed(full)}

## Partial

Each with what differs from Linux:

${notes.map((note) => `- ${listed(partial.filter((row) => row.note === note))}: ${note}`).join("\n")}

## Missing

These fail with \`ENOSYS\`, and the command's result names the call:

${listed(missing.filter(({ note }) => !note))}

These fail quietly, since programs try them first and then do without, as on an older kernel:

${listed(missing.filter(({ note }) => note))}
`;
}

test("the compatibility page says what the table says", async () => {
  await expect(page(await systemCalls())).toMatchFileSnapshot("../../docs/compatibility.md");
});
