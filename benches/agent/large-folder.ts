// A repository of 100,000 source files, the same each time.

import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const FILES = 100_000;
const FILES_A_FOLDER = 25;
const WORDS = "const let return await value index count result error path name entry items next state".split(" ");
const IGNORED = `node_modules/ dist/ build/ coverage/ .cache/ *.log *.tmp *.pyc *.o *.swp .DS_Store /out /tmp
  **/generated/ *.tsbuildinfo .idea/ !keep.log .env.local *.orig *.class`;

/** One file in a thousand holds `needle_NUMBER`. */
export function writeLargeFolder(folder: string): void {
  let seed = 1;
  const below = (limit: number): number => {
    seed = (seed * 48_271) % 2_147_483_647;
    return seed % limit;
  };
  const lines = Array.from({ length: 5000 }, () =>
    Array.from({ length: 2 + below(10) }, () => WORDS[below(WORDS.length)]).join(" "),
  );
  for (let file = 0; file < FILES; file++) {
    const number = Math.floor(file / FILES_A_FOLDER);
    const place = join(folder, `package${number % 40}`, "src", `part${number}`);
    if (file % FILES_A_FOLDER === 0) mkdirSync(place, { recursive: true });
    const start = below(lines.length - 200);
    const text = lines.slice(start, start + 5 + below(150)).join("\n");
    writeFileSync(join(place, `file${file}.ts`), `${text}\n${file % 1000 === 999 ? `needle_${file}()\n` : ""}`);
  }
  mkdirSync(join(folder, ".git"));
  writeFileSync(join(folder, ".gitignore"), IGNORED.replace(/\s+/g, "\n"));
}
