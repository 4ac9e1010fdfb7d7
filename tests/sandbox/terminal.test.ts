import { once } from "node:events";
import { readFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, onTestFinished, test } from "vitest";
import { bothyIn } from "../support/bothy.ts";
import { preparedEnvironments } from "../support/environments.ts";
import { findProgram, lacks } from "../support/programs.ts";
import { onTerminal } from "../support/terminal.ts";

const environments = await preparedEnvironments("python");
const PROMPT = /[#$]\s*$/;

describe.skipIf(environments.isLacking || lacks(findProgram("tmux"), "tmux"))("bothy shell on a terminal", () => {
  test("runs nano, less and the Python prompt, with resize, Ctrl-C and Ctrl-Z", async () => {
    const bothy = bothyIn();
    const { tmux, shows, keys } = onTerminal(bothy, ["shell", "--with", "python"], environments.variables);
    await shows(PROMPT);
    keys("nano note", "Enter");
    await shows(/\^X Exit/);
    keys("héllo", "C-o", "Enter", "C-x");
    await shows(/nano note\s+bothy.*[#$]\s*$/);
    expect(readFileSync(join(bothy.folder, "note"), "utf8")).toBe("héllo\n");

    keys("seq 500 | less", "Enter");
    await shows(/^39\s+:/m);
    tmux("resize-window", "-y", "20");
    await shows(/^19\s+:/m);
    keys("G");
    await shows(/^500\s+\(END\)/m);
    keys("q");
    await shows(PROMPT);

    keys("python", "Enter");
    await shows(/>>>\s*$/);
    keys("n = 6; print(n * 7); __import__('time').sleep(99)", "Enter");
    await shows(/^42/m);
    keys("C-c");
    await shows(/KeyboardInterrupt\s+>>>\s*$/);
    keys("C-z");
    await shows(/Stopped.*python\s+bothy/);
    keys("fg", "Enter");
    await shows(/fg\s+python/);
    keys("exit(n)", "Enter");
    await shows(PROMPT);
    keys("exit", "Enter");
    await shows(/status 6/);
  });

  test("asks before a host is reached, and remembers `always`", async () => {
    const server = createServer((socket) => socket.end("hello\n"));
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void server.close());
    const host = `a.example:${(server.address() as AddressInfo).port}`;
    // The name leads to that server, and no real name server is asked.
    const resolver = `import dns from "node:dns/promises"; import { syncBuiltinESMExports } from "node:module";
      dns.lookup = async () => [{ address: "127.0.0.1", family: 4 }]; syncBuiltinESMExports();`;
    const env = {
      ...environments.variables,
      NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(resolver)}`,
    };
    const bothy = bothyIn();
    const { shows, keys } = onTerminal(bothy, ["shell"], env);
    const answer = async (question: string, key: string) => {
      await shows(new RegExp(`reach ${host}${question}\\?\\s+y: .*n: no\\s*$`));
      await sleep(500);
      keys(key);
    };
    const read = `cat < /dev/tcp/${host.replace(":", "/")}`;
    await shows(PROMPT);
    keys(read, "Enter");
    await answer("", "n");
    await shows(/Network is unreachable\s+bothy/);
    keys(read, "Enter");
    await answer("", "y");
    await answer(", which is on this computer or its private network", "a");
    await shows(/^hello/m);
    expect((await bothy.run(["exec", "bash", "-c", read], { env })).stdout).toBe("hello\n");
  });
});
