import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { Sandbox } from "../../hosts/node/sandbox.ts";
import { nodeSandboxes } from "../../hosts/node/sandboxes.ts";
import { openWorkspace } from "../../hosts/node/workspace/open.ts";
import { lazyMachine } from "../../worker/agent/lazy-machine.ts";
import { bothyIn } from "../support/bothy.ts";
import { preparedEnvironments } from "../support/environments.ts";
import { scratchFolder, writeFiles } from "../support/scratch.ts";
import { runScript } from "./linux.ts";

const environments = await preparedEnvironments();
const options = { env: environments.variables };

function workspace() {
  const bothy = bothyIn({ "sub/a": "" });
  const sh = (script: string, ...flags: string[]) => bothy.run(["exec", ...flags, "bash", "-c", script], options);
  return { ...bothy, sh, shown: async (script: string, ...flags: string[]) => (await sh(script, ...flags)).stdout };
}

const install = (name: string) => `mkdir -p /tmp/p/{DEBIAN,opt}; echo ${name} > /tmp/p/opt/${name}
printf 'Package: ${name}\nVersion: 1\nArchitecture: all\nMaintainer: m\nDescription: d\n' > /tmp/p/DEBIAN/control
dpkg-deb -Znone -b /tmp/p /tmp/p.deb && dpkg -i /tmp/p.deb`;

describe.skipIf(environments.isLacking)("what a person writes outside /workspace", () => {
  test("reads in each later command as it did at the end of the last", async () => {
    const { shown } = workspace();
    const list =
      "find /opt /etc/skel /usr/bin/bc ! -type d -printf '%p %m %l\\n' -type f -exec cksum {} \\; | sort; find /opt -type d | sort";
    const steps = [
      "cd /opt; mkdir -p a/b; seq 150000 > a/b/big; seq 90000 > a/two; echo s > small; : > empty; ln -s a link",
      "cd /opt; rm a/b/big /usr/bin/bc; chmod 700 small; mv /etc/skel moved; seq 5 > new",
      "cd /opt; mv a c; rm link small; mkdir small; echo x > link; echo back > /usr/bin/bc; mkdir /etc/skel",
      "cd /opt; rm -r moved; mv /etc/shells .; mkdir a; echo y >> c/two",
    ];
    let before = await shown(list);
    for (const step of [...steps, ":"]) {
      const [start, end = ""] = (await shown(`${list}; echo ===; ${step}; ${list}`)).split("===\n");
      expect(start).toBe(before);
      before = end;
    }
    expect(before).toContain("/opt/c/two");
  });

  test("keeps packages that two commands installed at once, and forgets one that is removed", async () => {
    const { sh, shown } = workspace();
    await Promise.all([sh(`${install("one")}; sleep 1`), sh(`${install("two")}; sleep 1`)]);
    const query = "dpkg-query -W one two | cut -f1 | xargs; cat /opt/*";
    expect(await shown(`${query}; dpkg -P one > /dev/null`)).toBe("one two\none\ntwo\n");
    expect(await shown(query)).toBe("two\ntwo\n");
  });

  test("belongs to one workspace, is not kept from every command, and is reset", async () => {
    const { sh, shown, run, home } = workspace();
    expect((await sh("touch /opt/kept")).stderr).toContain("bothy env reset");
    expect(await shown("ls /opt; touch /opt/thrown", "--throwaway")).toBe("");
    await sh("touch /opt/dry", "--dry-run");
    await sh("touch /opt/cut; sleep 60", "--timeout", "1");
    expect((await run(["-C", "sub", "exec", "ls", "/opt"], options)).stdout).toBe("kept\n");
    const other = await bothyIn().run(["exec", "ls", "/opt"], { env: { ...options.env, BOTHY_HOME: home } });
    expect(other).toMatchObject({ stdout: "", status: 0 });
    await run(["env", "reset"]);
    expect([await shown("ls /opt"), readdirSync(join(home, "state/installed"))]).toEqual(["", []]);
  });

  test("persists under a name in the library, until that is reset", async () => {
    vi.stubEnv("BOTHY_HOME", scratchFolder());
    const once = async (script: string, persist?: string) => {
      const sandbox = await Sandbox.create({ environments: environments.folder, persist });
      return (await sandbox.exec(script).finally(() => sandbox.close())).stdout;
    };
    await once("echo 1 > /opt/a", "mine");
    expect([await once("cat /opt/a", "mine"), await once("cat /opt/a")]).toEqual(["1\n", ""]);
    await Sandbox.reset("mine");
    expect(await once("cat /opt/a", "mine")).toBe("");
  });

  test("can lack a package of an environment, and follows a file that a shell moves away and back", async () => {
    const { shown, run } = workspace();
    const stdin = "dpkg -P bc\nmv /usr/bin/jq /opt; echo new > /usr/bin/jq\nmv /opt/jq /usr/bin\n";
    await run(["shell"], { ...options, stdin });
    expect(await shown("dpkg -l | grep -c ' bc '; ls /opt; jq -n 6*7")).toBe("0\n42\n");
  });
});

describe.skipIf(environments.isLacking)("an agent's commands", () => {
  /** Each call is a new sandbox, as when a run is resumed. */
  async function withAgent() {
    const bothy = workspace();
    vi.stubEnv("BOTHY_HOME", bothy.home);
    vi.stubEnv("BOTHY_ENVIRONMENTS", environments.folder);
    const opened = await openWorkspace(bothy.folder);
    onTestFinished(() => opened.close());
    const agent = async (script: string, run = "r1", mode: "review" | "automatic" = "review") => {
      const lazy = lazyMachine(nodeSandboxes, { installed: opened.installed.choice }, run, mode);
      onTestFinished(lazy.close);
      const view = await opened.view({ author: { kind: "agent", name: "model", run }, mode });
      return (await runScript(await lazy.get(new AbortController().signal), view, script)).stdout;
    };
    return { ...bothy, agent, review: opened.review };
  }
  const INSTALL = "echo 1 > /opt/new; mkdir node_modules; echo 2 > node_modules/new; echo 3 > ~/.profile; touch made";
  const SHOW = "cat /opt/new node_modules/new; grep -x 3 ~/.profile";

  test("see what the person installed, except for the home folder", async () => {
    const { sh, agent } = await withAgent();
    await sh("echo tool > /opt/a; echo password > ~/.netrc; mkdir .venv; echo package > .venv/a");
    expect(await agent("cat /opt/a ~/.netrc .venv/a")).toBe("tool\npackage\n");
  });

  test("keep their installs to their run, until its changes are approved", async () => {
    const { shown, agent, review } = await withAgent();
    await agent(INSTALL);
    expect([await agent(SHOW), await agent(SHOW, "r2"), await shown(SHOW)]).toEqual(["1\n2\n3\n", "", ""]);
    await review.approve("r1");
    expect([await agent(SHOW), await shown(SHOW)]).toEqual(["1\n2\n3\n", "1\n2\n"]);
  });

  test("lose them when it is rejected, and share them at once in automatic mode", async () => {
    const { shown, agent, review } = await withAgent();
    await agent(INSTALL);
    await review.reject("r1");
    expect([await agent(SHOW), await shown(SHOW)]).toEqual(["", ""]);
    await agent(INSTALL, "r2", "automatic");
    expect(await shown(SHOW)).toBe("1\n2\n");
    await agent("rm -r /opt/new node_modules", "r2", "automatic");
    expect(await shown(SHOW)).toBe("");
  });
});

describe.skipIf(environments.isLacking)("a dependency folder that a command makes", () => {
  test("is there for later commands, and never in the real folder", async () => {
    const { sh, shown, run, folder } = workspace();
    await sh(
      "mkdir -p sub/node_modules/p; cd sub; echo 1 > node_modules/p/a; echo 2 > node_modules/p/b; echo 3 > c; ln -s p/a node_modules/l",
    );
    await sh("rm -r sub/node_modules", "--dry-run");
    expect((await run(["-C", "sub", "exec", "sh", "-c", "ls; cat node_modules/l"], options)).stdout).toBe(
      "a\nc\nnode_modules\n1\n",
    );
    expect((await sh("cd sub; mv node_modules/p/b out; mv c node_modules/in")).status).toBe(0);
    expect([readdirSync(join(folder, "sub")), readFileSync(join(folder, "sub/out"), "utf8")]).toEqual([
      ["a", "out"],
      "2\n",
    ]);
    await sh("mv sub moved");
    expect(await shown("grep -r . . | sort")).toBe(
      "./moved/node_modules/in:3\n./moved/node_modules/p/a:1\n./moved/out:2\n",
    );
    await sh("rm -r moved/node_modules");
    expect(await shown("ls moved")).toBe("a\nout\n");
  });

  test("is also Cargo's target, but no other folder of that name", async () => {
    const { sh, shown, folder } = workspace();
    await sh("touch Cargo.toml; mkdir target sub/target; echo 1 > target/a; echo 2 > sub/target/a");
    expect(await shown("cat target/a sub/target/a")).toBe("1\n2\n");
    expect(["target", "sub/target"].map((path) => existsSync(join(folder, path)))).toEqual([false, true]);
  });

  test("follows each command of a shell, and gives way to the real folder's own", async () => {
    const { shown, run, folder } = workspace();
    const stdin = "mkdir node_modules; echo 1 > node_modules/a\necho 2 >> node_modules/a\nexit\n";
    await run(["shell"], { ...options, stdin });
    expect([await shown("cat node_modules/a"), existsSync(join(folder, "node_modules"))]).toEqual(["1\n2\n", false]);
    writeFiles(folder, { "node_modules/own": "" });
    expect(await shown("ls . node_modules")).toBe(".:\nnode_modules\nsub\n\nnode_modules:\nown\n");
  });
});
