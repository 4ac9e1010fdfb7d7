import { describe, expect, test } from "vitest";
import { bothyIn } from "../support/bothy.ts";
import { preparedEnvironments } from "../support/environments.ts";

const { isLacking, variables: env } = await preparedEnvironments("python", "lua5.4");

const sh = (script: string, ...names: string[]) =>
  bothyIn().run(["exec", ...names.flatMap((name) => ["--with", name]), "--", "bash", "-ec", script], { env });

describe.skipIf(isLacking)("environments built from Debian", { timeout: 120_000 }, () => {
  test("base has run its set-up scripts, dropped its manuals, kept its licences, and has no Python", async () => {
    const { stdout } = await sh(`whoami; echo 6 | awk '{ print $1 * 7 }'; find /usr/share/man -type f
      ls /usr/share/doc/bash; command -v python3 || echo none`);
    expect(stdout).toBe("root\n42\ncopyright\nnone\n");
  });

  test("python and a package combine, and dpkg finds all of their packages installed", async () => {
    const script = `lua -e 'print(1)'; python -c 'print(2)'; dpkg-query -W -f '\${Status}\\n' | sort -u
      dpkg-query -W -f '\${Package} ' bash lua5.4 python3`;
    expect((await sh(script, "lua5.4", "python")).stdout).toBe("1\n2\ninstall ok installed\nbash lua5.4 python3 ");
  });

  test("Python finds its bytecode compiled and current", async () => {
    const { stderr } = await sh("python3 -v -c 'import json, unittest, iniconfig'", "python");
    expect(stderr).toMatch(/unittest\/__pycache__\/case\S+ matches/);
    expect(stderr).not.toMatch(/bytecode is stale|# created /);
  });

  test("env list says what is built", async () => {
    const listed = JSON.parse((await bothyIn().run(["env", "list", "--json"], { env })).stdout);
    expect(listed).toContainEqual(
      expect.objectContaining({ name: "lua5.4", built: true, release: expect.stringMatching(/^13/) }),
    );
    const fresh = JSON.parse((await bothyIn().run(["env", "list", "--json"])).stdout);
    expect(fresh).toContainEqual(expect.objectContaining({ name: "python", built: false }));
  });
});
