// Secret, protected, cache and Git-ignored files.

import { equal, failsWith, like } from "../../support/portable-checks.ts";
import { actor, agentIn, contentsOf, save, write } from "../actors.ts";
import type { Contract } from "./index.ts";

export const pathKinds: Contract = {
  "an agent can neither read nor move nor change a secret, and a person can": async (workspace) => {
    await save(workspace, {
      ".env": "KEY=marker",
      "deep/.ENV.local": "marker",
      "tls.pem": "marker",
      ".env.example": "KEY=",
    });
    const agent = await agentIn(workspace);
    const command = await agent.command();
    for (const path of [".env", "deep/.ENV.local", "tls.pem"]) {
      await failsWith("secret-file", () => agent.read(path));
      await failsWith("secret-file", () => agent.view.peek.read(path, 0, 99));
      await failsWith("secret-file", () => command.read(path));
    }
    like(await command.land({ op: "rename", from: ".env", path: "plain" }), { outcome: "refused", why: "secret-file" });
    const { why, proposal } = await command.write(".env", "KEY=other");
    equal([why, JSON.stringify(await workspace.review.show(proposal)).includes("KEY")], ["protection", false]);
    equal(await agent.read(".env.example"), "KEY=");
    equal(await (await actor(await workspace.view()).command()).read(".env"), "KEY=marker");
    equal(await (await agentIn(workspace, "r2", { readableSecrets: [".env"] })).read(".env"), "KEY=marker");
  },

  "a secret's digest gives nothing away, and its edits can be undone": async (workspace) => {
    await save(workspace, { ".env": "short", plain: "short" });
    const [secret, plain] = (await workspace.log())[0].changes.map(({ after }) => after?.digest);
    equal(secret?.includes(plain), false);
    await (await actor(await workspace.view()).command()).write(".env", "changed");
    await workspace.undo();
    equal(await contentsOf(workspace), { ".env": "short", plain: "short" });
  },

  "a command that spells out a secret does not put it in the log": async (workspace) => {
    const { view } = await actor(await workspace.view()).command();
    await view.land([write(".env", 'PORT=80\nKEY="marker=="\n')], { reason: "echo PORT=80 KEY=marker== > .env" });
    like((await workspace.log())[0], { reason: "echo PORT=80 KEY=[secret] > .env" });
  },

  "nor does one that spells out the secret it replaces": async (workspace) => {
    const settings = (key: string) => ({
      ".env": `A=${key}1\n`,
      "secrets.yaml": `b: ${key}2\n`,
      "secrets.json": `{"token":"${key}3"}`,
    });
    await save(workspace, settings("marker"));
    const { view } = await actor(await workspace.view()).command();
    const changes = Object.entries(settings("fresh")).map(([path, text]) => write(path, text));
    await view.land(changes, { reason: "token: s/marker1/fresh1/ s/marker2/fresh2/ s/marker3/fresh3/" });
    like((await workspace.log())[0], { reason: `token:${" s/[secret]/[secret]/".repeat(3)}` });
  },

  "an agent's change to what makes the host run code needs a person": async (workspace) => {
    const agent = await agentIn(workspace);
    const guarded = [
      ".git/hooks/pre-commit",
      ".git/config",
      "sub/.GIT/modules/m/config",
      "sub/.git",
      ".git/refs/heads/main",
    ];
    for (const path of [
      ...guarded,
      ".bothy/settings.json",
      ".vscode/tasks.json",
      ".claude/settings.json",
      ".mcp.json",
    ]) {
      like(await agent.land(write("other", ""), write(path, "")), { outcome: "proposed", why: "protection" });
    }
    like(await agent.land({ op: "link", path: ".vscode", target: "elsewhere" }), { why: "protection" });
    equal(await contentsOf(workspace), {});
    like(await save(workspace, { ".git/hooks/pre-commit": "" }), { outcome: "committed" });
    const builder = await agentIn(workspace, "r2", { ownBranch: "main" });
    like(await builder.write(".git/refs/heads/other", ""), { outcome: "proposed" });
    like(await builder.write(".git/refs/heads/main", ""), {
      outcome: "committed",
    });
  },

  "a command's writes to dependency and cache folders stay in the sandbox": async (workspace) => {
    await save(workspace, { "crate/Cargo.toml": "", "node_modules/a/built.node": "mac" });
    const command = await (await agentIn(workspace)).command();
    const landing = await command.land(
      { op: "rename", from: "node_modules/a/built.node", path: "copy" },
      write("node_modules/a/built.node", "linux"),
      write("src/__pycache__/a.pyc", ""),
      write("crate/target/debug/x", ""),
      write("target/notes", "lands"),
    );
    like(landing, {
      paths: ["copy", "target/notes"],
      keptInSandbox: ["node_modules", "src/__pycache__", "crate/target"],
    });
    equal((await contentsOf(workspace))["node_modules/a/built.node"], "mac");
  },

  "ignored files land and undo, are summarised by folder, and are never merged": async (workspace) => {
    await save(workspace, { ".gitignore": "build/\n*.log\n", "sub/.gitignore": "!kept.log\n", "a.log": "1\n2\n3\n" });
    const agent = await agentIn(workspace);
    const { commit } = await agent.land(write("build/x/a", "a"), write("build/b", "b"), write("sub/kept.log", "k"));
    const { files, groups } = await workspace.diff(commit);
    equal([files.map(({ path }) => path), groups], [["sub/kept.log"], [{ folder: "build", count: 2 }]]);
    await agent.read("a.log");
    await save(workspace, { "a.log": "one\n2\n3\n" });
    like(await agent.write("a.log", "1\n2\nthree\n"), { why: "conflict" });
    await workspace.undo();
    equal(await agent.view.stat("build"), undefined);
  },
};
