import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { bothyIn } from "../support/bothy.ts";
import { preparedEnvironments } from "../support/environments.ts";
import { mockModel } from "../support/mock-model.ts";
import { writeFiles } from "../support/scratch.ts";
import { agentIn, call, edit } from "./agent.ts";

const environments = await preparedEnvironments("python");
const sandbox = { environments: environments.folder };
const shell = (command: string, rest = {}) => call("run_command", { command, ...rest });

const CALC = "def add(a, b):\n    return a - b\n\n\n\ndef double(a):\n    return a * 2\n";
const PROJECT = {
  "calc.py": CALC,
  "test_calc.py": "from calc import add\n\n\ndef test_add():\n    assert add(2, 3) == 5\n",
  "status.txt": "failing\n",
  "stale.txt": "Remove me.\n",
};

const contentsOf = (folder: string) =>
  Object.fromEntries(readdirSync(folder).map((name) => [name, readFileSync(join(folder, name), "utf8")]));

describe.skipIf(environments.isLacking)("an agent with a sandbox", { timeout: 240_000 }, () => {
  test("mends a failing test beside a person's edit; why names the run, and undo reverses all of it", async () => {
    const bothy = bothyIn(PROJECT);
    const PERSONS = `${CALC}# A person wrote this meanwhile.\n`;
    const model = await mockModel([
      { text: "I will run the tests.", ...shell("python3 -m pytest -q") },
      call("read_file", { path: "calc.py" }),
      () => {
        writeFiles(bothy.folder, { "calc.py": PERSONS, "notes.txt": "Mine.\n" });
        return edit("calc.py", "a - b", "a + b");
      },
      shell("python3 -m pytest -q && sed -i s/failing/passing/ status.txt && rm stale.txt && touch done.txt"),
      { text: "The test passes now." },
    ]);
    const run = await bothy.run(["run", "Mend the failing test", "--yes", ...model.flags], {
      env: environments.variables,
    });

    const [failing, source, , passing] = model.requests.at(-1)?.results ?? [];
    expect(failing, run.stderr).toMatch(/assert -1 == 5[\s\S]*1 failed[\s\S]*Exit status 1/);
    expect(source).toBe(CALC);
    expect(passing).toMatch(/1 passed[\s\S]*Exit status 0/);
    expect(run.status).toBe(0);
    expect(run.stderr).toContain("1 passed");
    expect(run.stdout).toMatch(/The test passes now\.[\s\S]*\n- {4}return a - b\n\+ {4}return a \+ b\n/);
    expect(contentsOf(bothy.folder)).toEqual({
      "calc.py": PERSONS.replace("a - b", "a + b"),
      "test_calc.py": PROJECT["test_calc.py"],
      "status.txt": "passing\n",
      "done.txt": "",
      "notes.txt": "Mine.\n",
    });

    const id = run.stderr.match(/Run (\w+) made/)?.[1] ?? "none";
    for (const path of ["calc.py", "status.txt"]) {
      const [latest] = JSON.parse((await bothy.run(["why", path, "--json"])).stdout);
      expect(latest).toMatchObject({ run: id, reason: "Mend the failing test", author: { kind: "agent" } });
    }
    expect((await bothy.run(["why", "calc.py"])).stdout).toContain(id);

    expect((await bothy.run(["undo"])).status).toBe(0);
    expect(contentsOf(bothy.folder)).toEqual({ ...PROJECT, "calc.py": PERSONS, "notes.txt": "Mine.\n" });
    expect((await bothy.run(["verify"])).status).toBe(0);
  });

  test("with no model, the built-in assistant really runs the tests", async () => {
    const { stdout } = await bothyIn(PROJECT).run(["run", "Run the tests"], { env: environments.variables });
    expect(stdout).toMatch(/^The command failed[\s\S]*assert -1 == 5/);
  });

  test.each(["automatic", "review"] as const)(
    "in %s mode never runs bytecode from before a quick edit",
    async (mode) => {
      const agent = await agentIn({ "m.py": "print(0)" });
      const steps = [1, 2, 3, 4].flatMap((n) => [edit("m.py", `${n - 1}`, `${n}`), shell("python3 -S -c 'import m'")]);
      const { results } = await agent.run(steps, { sandbox, mode });
      expect(results.filter((_, index) => index % 2 === 1).map((text) => text[0])).toEqual(["1", "2", "3", "4"]);
    },
  );

  test("cannot put an old copy over a person's edit with cat", async () => {
    const agent = await agentIn({ f: "old\n" });
    const stale = () => {
      agent.write({ f: "mine\n" });
      return shell("cat > f <<END\nold, and more\nEND");
    };
    const { results } = await agent.run([call("read_file", { path: "f" }), stale], { sandbox });
    expect([agent.read("f"), results[1]]).toEqual(["mine\n", expect.stringContaining("Refused")]);
  });

  test("sends no secret, whether it reads, searches or runs cat", async () => {
    const agent = await agentIn({ ".env": "TOKEN=marker\n", plain: "TOKEN=none\n" });
    const { requests, results } = await agent.run(
      [
        call("read_file", { path: ".env" }),
        call("search", { pattern: "TOKEN" }),
        shell("cat plain .env; grep -r TOKEN ."),
      ],
      { sandbox },
    );
    expect(results).toEqual(
      [/is secret/, /^plain:1/, /^TOKEN=none\n.*Permission denied/].map((pattern) => expect.stringMatching(pattern)),
    );
    expect(JSON.stringify(requests)).not.toContain("marker");
  });

  test("in review mode runs commands on its proposed files, and leaves the folder alone", async () => {
    const agent = await agentIn({ f: "a\n" });
    const { results } = await agent.run([edit("f", "a", "b"), shell("cp f g; cat g")], { sandbox, mode: "review" });
    expect([results[1], contentsOf(agent.folder)]).toEqual([expect.stringMatching(/^b\n/), { f: "a\n" }]);
  });

  test("keeps what a background command writes after the last call", async () => {
    const agent = await agentIn();
    const later = () => new Promise<object>((reply) => setTimeout(reply, 3000, { text: "Started." }));
    const { end } = await agent.run([shell("sleep 0.3; echo built > out; sleep 60", { background: true }), later], {
      sandbox,
    });
    expect([end.outcome, agent.read("out")]).toEqual(["done", "built\n"]);
  });

  test("a read-only sub-run sees what was installed, and leaves neither a process nor an install", async () => {
    const agent = await agentIn({ f: "a" });
    const script = [
      shell("echo tool > /opt/kept"),
      call("delegate", { task: "Look", read_only: true }),
      shell("cat /opt/kept; touch /opt/added; (until [ -e /tmp/go ]; do sleep 0.1; done; echo b > f) &>/dev/null &"),
      { text: "Looked." },
      shell("touch /tmp/go; sleep 1; ls /opt"),
    ];
    const options = { sandbox: { ...sandbox, installed: agent.workspace.installed.choice } };
    const { requests, results } = await agent.run(script, options);
    const { results: next } = await agent.run([shell("ls /opt")], { ...options, run: "r2" });
    expect([requests[3]?.result, results[2], next[0]].map((text) => text?.split("\n[")[0])).toEqual([
      "tool",
      "kept",
      "kept",
    ]);
    expect(agent.read("f")).toBe("a");
  });

  test("is told of a timeout and of cut output, and can leave a command running", async () => {
    const agent = await agentIn();
    const { results } = await agent.run(
      [
        shell("sleep 60", { timeout_seconds: 0.3 }),
        shell("seq 100000"),
        shell("echo alive; sleep 60", { background: true }),
        ({ result }) => shell(`sleep 0.5; ${result.match(/cat \S+log/)}; ${result.match(/kill -- -\d+/)}`),
      ],
      { sandbox },
    );
    expect(results[0]).toContain("Exit status 124");
    expect(results[1]).toMatch(/^1\n2\n[\s\S]*characters of output were cut[\s\S]*\n100000\n/);
    expect(results[3]).toBe("alive\n[Exit status 0.]");
  });
});
