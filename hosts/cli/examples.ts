// The example that ends a command's `--help`. A group of commands shows its first two.

import type { EventEmitter } from "node:events";
import type { Command } from "commander";

/** Each starts with the command that it is for. Those of `sheet` and `crew` stand with their usage. */
const EXAMPLES = [
  'run "Mend the failing test" --model ollama/qwen3',
  "exec --with python -- python3 -m pytest -q",
  "app --port 0",
  "site public --with node",
  "runs list budget",
  "runs export r1a2b3c4d > chat.md",
  'runs rename r1a2b3c4d "The budget"',
  "runs rewind r1a2b3c4d",
  "runs delete r1a2b3c4d",
  "model list",
  "model add local ollama/qwen3 --default",
  "model remove local",
  "key list",
  "key set anthropic",
  "key remove anthropic",
  "policy show r1a2b3c4d",
  "policy allow r1a2b3c4d host example.com",
  "policy revoke r1a2b3c4d host example.com",
  "trust",
  "mcp --yes",
  "mcp add notes -- node notes-server.js",
  "mcp list",
  "mcp remove notes",
  "shell --with python --forward 8000",
  "env list",
  "env add python jq",
  "env remove jq",
  "env reset",
  "env export public/environments python",
  "network list",
  "network allow example.com",
  "network remove example.com",
  "network mirror pip https://mirror.example.com/simple",
  "serve --port 0",
  'share "https://hub.example.com/#token=…" --name Trip',
  'join "https://hub.example.com/#join=…" --name Ailsa',
  "sync --once",
  "invite --role viewer --hours 4",
  "unshare",
  "hub status",
  "hub start",
  "hub stop",
  "hub backup hub-copy.db",
  "hub restore hub-copy.db",
  "hub move postgres://bothy@localhost/bothy",
  "log -n 5",
  "show 12",
  "why budget.xlsx 'Costs!D2'",
  "undo",
  "verify",
  "trash",
  "restore notes.md --at 12",
  "gc --keep-days 30",
  "purge passwords.txt",
  "forget",
  "export project.bothy",
  "import ../project.bothy",
  "review list",
  "review show p1a2b3c4d",
  "review approve p1a2b3c4d notes.md",
  "review reject p1a2b3c4d",
  "sheet show budget.xlsx --formulas",
  'crew spawn --task "Add a --quiet flag"',
  "crew status",
];

const wordsOf = (command: Command): string[] => (command.parent ? [...wordsOf(command.parent), command.name()] : []);

export function addExamples(program: Command): void {
  program.addHelpText("afterAll", ({ command }) => {
    const words = wordsOf(command);
    if ((command as unknown as EventEmitter).listenerCount("afterHelp") > 0) return "";
    const own = EXAMPLES.filter((example) => words.every((word, at) => example.split(" ")[at] === word));
    return ["\nExample:", ...own.slice(0, 2).map((example) => `  bothy ${example}`)].join("\n");
  });
}
