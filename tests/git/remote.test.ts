import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, readdirSync, watch } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { HostFolder } from "../../hosts/node/workspace/host-folder.ts";
import { parseAddress } from "../../worker/git/address.ts";
import { personsGit } from "../../worker/git/persons.ts";
import { agentIn, call } from "../agent/agent.ts";
import { bothyIn } from "../support/bothy.ts";
import { listen } from "../support/listen.ts";
import { lacksGit } from "../support/programs.ts";
import { writeFiles } from "../support/scratch.ts";
import { HOST, httpBackend, lacksSshd, project, realGit, SLOWLY, sshd, TOKEN, upstream } from "./remotes.ts";

test("an address is checked, and never repeated with its password", () => {
  const bad = [
    "ext::sh -c x",
    "file:///srv/a",
    "/srv/a",
    "git://example.com/a",
    "-oProxyCommand=x:a",
    "ssh://-oX/a",
    "git@example.com:-x",
    "https://example.com/a\nb",
    "https://example.com/a%0ab",
    "https://ann:hunter2@example.com/a",
    "https://example.com/a?x",
    "C:/a",
    "",
  ];
  for (const address of bad) expect(() => parseAddress(address), address).toThrow(/^The remote's address(?!.*hunter2)/);
  expect(parseAddress("git@example.com:ann/a.git")).toMatchObject({ scheme: "ssh", user: "git", path: "ann/a.git" });
  expect(parseAddress("ssh://example.com:2222/~ann/a")).toMatchObject({ port: 2222, path: "~ann/a" });
  expect(parseAddress("https://ann:hunter2@example.com/a/", true).text).toBe("https://example.com/a");
});

async function cloned(files?: Record<string, string>) {
  const remote = upstream(files);
  const server = await httpBackend(remote.root, { isPrivate: true });
  const here = await project();
  await here.ours.clone(server.address);
  return { remote, server, here };
}

describe.skipIf(lacksGit())("remotes", SLOWLY, () => {
  test("a branch that became a folder of branches is fetched, also after Git has packed everything", async () => {
    const { remote, here } = await cloned({ "a.txt": "one\n" });
    remote.other.git("push", "origin", "main:refs/heads/topic", "main:refs/heads/old/one");
    await here.ours.fetch();
    remote.other.git("push", "origin", ":topic", ":old/one");
    remote.other.git("push", "origin", "main:refs/heads/topic/one", "main:refs/heads/old");
    await here.ours.fetch();
    const branches = () =>
      here.git("for-each-ref", "--format=%(refname:lstrip=3)", "refs/remotes").replace("HEAD\n", "");
    expect(branches()).toBe("main\nold\ntopic/one");
    here.git("gc", "--aggressive", "--prune=now");
    here.git("multi-pack-index", "write");
    remote.other.git("push", "origin", ":topic/one");
    remote.other.git("push", "origin", "main:refs/heads/topic");
    remote.publish({ "a.txt": "two\n" });
    await here.ours.pull();
    expect([branches(), here.read("a.txt")]).toEqual(["main\nold\ntopic", "two\n"]);
    here.expectSound();
  });

  test("packed refs are listed, moved and removed as Git has them, and a fetch writes only what moved", async () => {
    const { remote, here } = await cloned({ "a.txt": "one\n" });
    const names = ["one", "two", "deep/er/x", "深"];
    remote.other.git("tag", "-a", "v1", "-m", "One");
    remote.other.git("push", "origin", "v1", ...names.map((name) => `main:refs/heads/${name}`));
    await here.ours.fetch();
    for (const name of ["mine/a", "mine/b"]) await here.ours.branch(name);
    here.git("pack-refs", "--all");
    const refsOf = (pattern: string) => here.git("for-each-ref", "--format=%(refname:lstrip=2)", pattern).split("\n");
    const { local, remote: followed } = await here.ours.branches();
    expect([local, ["origin/HEAD", ...followed]]).toEqual([refsOf("refs/heads"), refsOf("refs/remotes")]);

    const packed = here.read(".git/packed-refs");
    remote.other.git("push", "origin", ":deep/er/x");
    const moved = remote.publish({ "a.txt": "two\n" });
    expect((await here.ours.fetch()).updated).toEqual(["origin/main"]);
    await here.ours.deleteBranch("mine/a");
    await expect(here.ours.branch("mine")).rejects.toThrow("already a branch named mine/b");
    expect(here.read(".git/packed-refs")).toBe(packed.replace(/^.*\/(?:er\/x|mine\/a)\n/gm, ""));
    expect(readdirSync(join(here.folder, ".git/refs/remotes/origin"))).toEqual(["HEAD", "main"]);
    expect(here.git("rev-parse", "origin/main")).toBe(moved);

    await here.ours.setRemote("origin", undefined);
    expect(refsOf("refs")).toEqual(["main", "mine/b", "v1"]);
    here.expectSound();
  });

  test.each(["loose", "packed"])("a fetch removes none of our own %s refs, whatever a refspec covers", async (kind) => {
    const { remote, here } = await cloned({ "a.txt": "one\n" });
    const own = ["refs/heads/mine", "refs/notes/mine", "refs/remotes/origin/pr/1", "refs/tags/mine"];
    for (const ref of own) here.git("update-ref", ref, "HEAD");
    for (const refspec of ["heads/*:refs/heads/*", "notes/*:refs/notes/*", "tags/*:refs/tags/*"])
      here.git("config", "--add", "remote.origin.fetch", `+refs/${refspec}`);
    if (kind === "packed") here.git("pack-refs", "--all");
    await here.ours.fetch();
    expect(here.git("for-each-ref", "--format=%(refname)", ...own).split("\n")).toEqual(own);
    remote.publish({ "a.txt": "two\n" });
    await expect(here.ours.fetch()).rejects.toThrow("would overwrite refs/heads/main");
  });

  test("a fetch that does not prune still clears the way for a new branch", async () => {
    const { remote, here } = await cloned({ "a.txt": "one\n" });
    remote.other.git("push", "origin", ...["topic", "old/one", "gone"].map((name) => `main:refs/heads/${name}`));
    await here.ours.fetch();
    here.git("pack-refs", "--all");
    here.git("config", "--add", "remote.origin.fetch", "+refs/notes/*:refs/notes/*");
    remote.other.git("push", "origin", ":topic", ":old/one", ":gone");
    remote.other.git("push", "origin", "main:refs/heads/topic/one", "main:refs/heads/old");
    await here.ours.fetch();
    expect((await here.ours.branches()).remote.join()).toBe("origin/gone,origin/main,origin/old,origin/topic/one");
    here.expectSound();
  });

  test("a tag that Git packs during a fetch is not overwritten", async () => {
    const { remote, here } = await cloned({ "a.txt": "one\n" });
    remote.other.git("tag", "v1");
    remote.other.git("push", "origin", "v1");
    here.git("pack-refs", "--all");
    here.git("tag", "-a", "v1", "-m", "Mine");
    const exchange: typeof HOST.exchange = (...request) => {
      here.git("pack-refs", "--all");
      return HOST.exchange(...request);
    };
    const racing = await personsGit(here.workspace, { ...HOST, exchange });
    await expect(racing.fetch()).rejects.toThrow("changed the refs here meanwhile");
    await here.ours.fetch();
    expect(here.git("cat-file", "-t", "v1")).toBe("tag");
  });

  test("a push reads no old history, and sends a merged side branch whole", async () => {
    const { remote, here } = await cloned({ "a.txt": "one\n" });
    const commitAt = (second: number, parents: string[], name: string) => {
      const from = parents.map((id, at) => `${at ? "merge" : "from"} ${id}\n`).join("");
      const head = `commit refs/heads/main\nmark :${second}\ncommitter A <a@example.com> ${2e9 + second} +0000\ndata 0`;
      return `${head}\n${from}M 644 inline ${name}\ndata <<END\n${second}\nEND\n`;
    };
    const history = [commitAt(1, [here.git("rev-parse", "HEAD")], "n")];
    for (let second = 2; second <= 30; second++) history.push(commitAt(second, [`:${second - 1}`], "n"));
    history.push(commitAt(31, [":25"], "side"), commitAt(32, [":30", ":31"], "n"));
    execFileSync("git", ["fast-import", "--quiet"], {
      cwd: here.folder,
      env: { PATH: process.env.PATH },
      input: history.join(""),
    });
    here.git("push", remote.bare.folder, "main^:refs/heads/main");
    const fileOf = (name: string) => `.git/objects/${here.git("rev-parse", name).replace(/^../, "$&/")}`;
    const read = vi.spyOn(HostFolder.prototype, "read");

    const { commit } = await here.ours.push();
    const paths = read.mock.calls.map(([path]) => path);
    read.mockRestore();
    expect(paths).toContain(fileOf("main~2"));
    expect(paths).not.toContain(fileOf("main~20"));
    expect(remote.bare.git("rev-parse", "main")).toBe(commit);
    expect(remote.bare.git("show", "main^2:side")).toBe("31");
    remote.bare.expectSound();
  });

  test("clone, pull with a merge and push, against git-http-backend", async () => {
    const { remote, here } = await cloned({ "a.txt": "one\n", "src/b.txt": "b\n" });
    expect(await here.workspace.log()).toHaveLength(1);
    expect(here.git("status", "--porcelain", "-b")).toBe("## main...origin/main");
    remote.publish({ "a.txt": "two\n" });
    remote.other.git("tag", "-a", "v1", "-m", "One");
    remote.other.git("push", "origin", "v1", "main:side");
    expect((await here.ours.pull()).merge).toBe("fast-forward");
    expect([here.read("a.txt"), here.git("tag")]).toEqual(["two\n", "v1"]);

    here.write({ mine: "m" });
    await here.ours.commit("Mine", []);
    const theirs = remote.publish({ theirs: "t" });
    await expect(here.ours.push()).rejects.toMatchObject({ code: "git-behind" });
    expect((await here.ours.fetch()).updated).toEqual(["origin/main"]);
    expect((await here.ours.status()).upstream).toEqual({ name: "origin/main", ahead: 1, behind: 1 });
    await expect(here.ours.push()).rejects.toMatchObject({ code: "git-behind" });
    expect(remote.bare.git("rev-parse", "main")).toBe(theirs);
    expect((await here.ours.pull()).merge).toBe("merged");
    await here.ours.push();
    expect(remote.bare.git("rev-parse", "main")).toBe(here.git("rev-parse", "HEAD"));
    expect((await here.ours.push()).wasThere).toBe(true);

    await here.ours.switch("side");
    await here.ours.switch("topic/new", true);
    await here.ours.push();
    expect(here.git("status", "--porcelain", "-b")).toBe("## topic/new...origin/topic/new");
    remote.bare.git("branch", "-D", "side");
    await here.ours.fetch();
    expect((await here.ours.branches()).remote).toEqual(["origin/main", "origin/topic/new"]);
    for (const repository of [here, remote.bare]) repository.expectSound();
    expect(here.read(".git/config")).not.toContain(TOKEN);
  });

  test("an empty remote, a shallow clone, a moved repository and a hook's refusal", async () => {
    const remote = upstream();
    remote.publish({ b: "b" });
    realGit(remote.root).git("init", "--bare", "-b", "master", "empty.git");
    const { url } = await httpBackend(remote.root);
    const [fresh, shallow] = [await project({ mine: "m" }), await project()];
    await fresh.ours.clone(`${url}/empty.git`);
    await fresh.ours.commit("First", []);
    await fresh.ours.push();
    expect((await fresh.ours.pull()).merge).toBe("up-to-date");

    await shallow.ours.clone(`${url}/old`, { depth: 1 });
    expect(await shallow.ours.log(5)).toHaveLength(1);
    shallow.write({ c: "c" });
    await shallow.ours.commit("Third", []);
    await shallow.ours.push();
    expect(remote.bare.git("rev-list", "--count", "main")).toBe("3");
    shallow.expectSound();
    remote.bare.write({ "hooks/pre-receive": "#!/bin/sh\necho Ask first\nexit 1\n" });
    chmodSync(join(remote.bare.folder, "hooks/pre-receive"), 0o755);
    shallow.write({ d: "d" });
    await shallow.ours.commit("Fourth", []);
    await expect(shallow.ours.push()).rejects.toThrow(/refused the push.*Ask first/s);
  });

  test("a clone that is refused leaves nothing, and a redirect takes no token elsewhere", async () => {
    const remote = upstream();
    const server = await httpBackend(remote.root);
    const here = await project({ "a.txt": "mine" });
    await expect(here.ours.clone(server.address)).rejects.toThrow(/would overwrite.*a.txt/);
    await expect(here.ours.clone(`${server.url}/none.git`)).rejects.toThrow(/no such repository/);
    const piped = (input: string) =>
      execFileSync("git", ["mktree"], { cwd: remote.bare.folder, input, encoding: "utf8" }).trim();
    const tree = piped(`040000 tree ${remote.bare.git("rev-parse", "main^{tree}")}\t.GIT\n`);
    remote.bare.git("update-ref", "refs/heads/main", remote.bare.git("commit-tree", tree, "-m", "Unsafe"));
    await expect(here.ours.clone(server.address)).rejects.toThrow(/unsafe name/);
    server.requests.length = 0;
    const mover = await listen(({ url, headers }, response) =>
      response.writeHead(headers.authorization ? 302 : 401, { location: server.url + url }).end(),
    );
    await expect(here.ours.clone(`${mover.url}/project.git`)).rejects.toThrow(/has moved to/);
    expect([server.requests, here.has(".git"), await here.workspace.log()]).toEqual([[], false, []]);
  });

  test("the command line signs in over HTTPS with a variable that is for that origin, or with Git's helper", async () => {
    const remote = upstream();
    const server = await httpBackend(remote.root, { isPrivate: true, tls: true });
    const { run, folder, home } = bothyIn();
    const trusting = { NODE_EXTRA_CA_CERTS: server.certificate, GIT_CONFIG_NOSYSTEM: "1" };
    expect((await run(["git", "clone", server.address])).stderr).toMatch(/could not be reached.*SELF_SIGNED/);
    const others = { ...trusting, GITHUB_TOKEN: TOKEN, GITLAB_TOKEN: TOKEN, GITEA_TOKEN: TOKEN };
    expect((await run(["git", "clone", server.address], { env: others })).stderr).toMatch(/wants a sign-in/);
    expect([server.requests.some(({ password }) => password), existsSync(join(folder, "project"))]).toEqual([
      false,
      false,
    ]);
    const env = { ...trusting, GITEA_HOST: server.url, GITEA_TOKEN: TOKEN };
    expect((await run(["git", "clone", server.address, "."], { env })).stdout).toMatch(/Cloned 1 file/);
    writeFiles(folder, { "a.txt": "two\n" });
    expect((await run(["git", "diff"])).stdout).toContain("-one\n+two");
    expect((await run(["git", "commit", "-am", "Two"], { env })).stderr).toMatch(/bothy git author/);
    writeFiles(join(home, ".."), {
      ".gitconfig": "[user]\nname = Cy\nemail = cy@example.com\n[credential]\nhelper = store\n",
      ".git-credentials": `${server.url.replace("//", `//cy:${TOKEN}@`)}\n`,
    });
    expect((await run(["git", "commit", "-am", "Two"])).stdout).toMatch(/Committed 1 file/);
    expect((await run(["git", "push"], { env: trusting })).stdout).toMatch(/Pushed/);
    expect(remote.bare.git("log", "-1", "--format=%an %s")).toBe("Cy Two");
  });

  test.skipIf(lacksSshd())("clone, pull and push over SSH, and only with the host's known key", async () => {
    const remote = upstream({ "a.txt": "one\n", big: crypto.getRandomValues(new Uint8Array(65_536)) });
    const { origin, env, know } = await sshd();
    const bothy = bothyIn();
    const run = (...args: string[]) => bothy.run(["git", ...args], { env });
    const clone = () => run("clone", origin + remote.bare.folder, ".");
    expect((await clone()).stderr).toMatch(/not among your known hosts/);
    know("stranger");
    expect((await clone()).stderr).toMatch(/has changed/);
    know("host");
    expect(await clone()).toMatchObject({ stderr: "", status: 0 });
    const here = realGit(bothy.folder);
    here.write({ mine: "m" });
    remote.publish({ theirs: "t" });
    for (const args of [["author", "Ann", "ann@example.com"], ["commit", "-m", "Mine", "."], ["pull"], ["push"]])
      expect(await run(...args)).toMatchObject({ stderr: "", status: 0 });
    expect(remote.bare.git("ls-tree", "--name-only", "main")).toBe("a.txt\nbig\nmine\ntheirs");
    for (const repository of [here, remote.bare]) repository.expectSound();
  });

  test("a commit that is killed as it lands is finished with the id that was recorded, and not made twice", async () => {
    const bothy = bothyIn(Object.fromEntries(Array.from({ length: 300 }, (_, at) => [`f${at}`, String(at)])));
    const here = realGit(bothy.folder);
    await bothy.run(["git", "init"]);
    await bothy.run(["git", "author", "Ann", "ann@example.com"]);
    const child = bothy.start(["git", "commit", "-m", "Once", "."]);
    // The index is put in place after the ledger has the commit, and before the objects and the branch.
    const watcher = watch(join(bothy.folder, ".git"), (_, name) => name === "index" && child.kill("SIGKILL"));
    await once(child, "exit");
    watcher.close();
    expect((await bothy.run(["git", "commit", "-m", "Once", "."])).stderr).toMatch(/nothing to commit/);
    const [{ reason }] = JSON.parse((await bothy.run(["log", "--json"])).stdout);
    expect(reason).toBe(here.git("log", "--format=Git commit %h: %s"));
    here.expectSound();
  });
});

describe.skipIf(lacksGit())("the agent's Git", SLOWLY, () => {
  async function agentOn() {
    const remote = upstream({ "a.txt": "one\n", ".env": "KEY=hunter2hunter2\n" });
    const server = await httpBackend(remote.root, { isPrivate: true });
    const agent = await agentIn();
    const here = realGit(agent.folder);
    here.git("clone", remote.bare.folder, ".");
    here.git("remote", "set-url", "origin", server.address);
    return { remote, server, agent, here };
  }
  const git = (action: string, more = {}) => call("git", { action, ...more });
  const commit = [
    call("write_file", { path: "b.txt", content: "b\n" }),
    git("commit", { message: "Add b", paths: ["."] }),
  ];

  test("a commit waits for a person, except on the agent's own branch", async () => {
    const { agent, here } = await agentOn();
    const { results } = await agent.run([git("diff", { name: "HEAD" }), ...commit], { git: HOST, ownBranch: "side" });
    expect(results[0]).toMatch(/\.env \(secret, not shown\).*\+one/s);
    expect(results[2]).toMatch(/waits for the person/);
    expect(here.git("log", "--format=%s")).toBe("First");
    await agent.workspace.review.approve((await agent.workspace.review.list())[0].id);
    expect(here.git("log", "--format=%s")).toBe("Add b\nFirst");
    here.git("switch", "-c", "side");
    here.write({ c: "c" });
    const own = await agent.run([commit[1], git("switch", { name: "main" })], {
      git: HOST,
      ownBranch: "side",
      run: "r2",
    });
    expect(own.results).toEqual([
      expect.stringMatching(/^Committed 1 file/),
      expect.stringMatching(/waits for the person/),
    ]);
    here.expectSound();
  });

  test("a fetch needs the host granted, and every push its own approval", async () => {
    const { agent, here, server, remote } = await agentOn();
    const first = remote.bare.git("rev-parse", "main");
    const unasked = await agent.run([git("fetch"), git("push")], { git: HOST });
    expect([unasked.results.join(), server.requests]).toEqual([expect.stringMatching(/not allowed.*not approved/), []]);
    const mine = here.commit({ b: "b" });
    const asked = [];
    const askPerson = async (request) => {
      asked.push([request.right.kind, request.detail, remote.bare.git("rev-parse", "main")]);
      return asked.length === 2 ? undefined : "conversation";
    };
    const { results, requests } = await agent.run([git("fetch"), git("push"), git("push"), git("push")], {
      git: HOST,
      askPerson,
      run: "r2",
    });
    const push = ["push", `${mine.slice(0, 7)} → ${server.address}`];
    expect(asked).toEqual([
      ["local", server.address, first],
      [...push, first],
      [...push, first],
      [...push, mine],
    ]);
    expect(results[2]).toMatch(/^Pushed/);
    expect([here.git("rev-parse", "origin/main"), await agent.workspace.review.list()]).toEqual([mine, []]);
    expect(JSON.stringify(requests)).not.toContain(TOKEN);
  });

  test("in review a commit joins the proposal, and nothing is pushed", async () => {
    const { agent, here, server } = await agentOn();
    const options = { git: HOST, mode: "review", askPerson: async () => "call" } as const;
    const { results } = await agent.run([...commit, git("log"), git("push")], options);
    expect(results.slice(2)).toEqual([
      expect.stringMatching(/Add b\n.*First/),
      expect.stringMatching(/wait for review/),
    ]);
    expect([here.git("log", "--format=%s"), server.requests]).toEqual(["First", []]);
    await agent.workspace.review.approve((await agent.workspace.review.list())[0].id);
    expect([here.git("log", "--format=%s"), here.git("status", "--porcelain")]).toEqual(["Add b\nFirst", ""]);
  });
});
