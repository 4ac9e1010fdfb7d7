import { existsSync, rmSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { verdictIn } from "../../worker/crew/consult.ts";
import { lacksLinux } from "../sandbox/linux.ts";
import { listen } from "../support/listen.ts";
import { lacksGit } from "../support/programs.ts";
import { crewModel, eventually, repositoryWith, SLOWLY, write } from "./crew.ts";

describe.skipIf(lacksGit())("a builder", SLOWLY, () => {
  test("takes a task to a local merge from the command line, and its receipts outlive it", async () => {
    const { flags, asked } = await crewModel(({ phase }) =>
      phase === "implement" ? write("b.txt", "two\n") : undefined,
    );
    const { run, json, git, read, start, reaches } = repositoryWith({ "AGENTS.md": "Use tabs.\n" });
    expect(await json("crew", "status")).toEqual([]);
    await json("crew", "task", "Add b");
    const { worktree } = await json("crew", "spawn", "#1", "--name", "bee", ...flags);
    await start();
    await reaches("bee", "pr");
    expect(await json("crew", "status")).toMatchObject([
      { name: "bee", phase: "review", state: "waiting", branch: "builder/bee", worktree },
    ]);
    expect(git("status", "--porcelain")).toBe("");
    expect(asked[0].said).toMatch(/Use tabs.*Issue 1: Add b/s);
    expect(asked.find(({ isReviewer }) => isReviewer).said).toContain("+two");
    expect(await run("crew", "merge", "bee")).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("not been approved"),
    });
    expect((await run("crew", "diff", "bee")).stdout).toBe("--- /dev/null\n+++ b/b.txt\n@@ -0,0 +1 @@\n+two\n");

    expect(await json("crew", "consult", "bee")).toMatchObject([{ reviewer: "mock", verdict: "APPROVE" }]);
    const { digest, by } = await json("crew", "approve", "bee");
    await json("crew", "merge", "bee");
    expect([read("b.txt"), git("status", "--porcelain"), git("rev-parse", "HEAD^{tree}")]).toEqual([
      "two\n",
      "",
      digest,
    ]);
    expect(await json("why", "b.txt")).toMatchObject([
      { author: { kind: "agent", name: "bee" }, approvedBy: { name: by } },
    ]);
    expect(await json("log")).toContainEqual(
      expect.objectContaining({ author: { kind: "person", name: by }, reason: expect.stringContaining(digest) }),
    );
    expect(await json("crew", "backlog")).toEqual([]);
    expect(await json("crew", "cleanup", "bee")).toEqual({});
    expect([existsSync(worktree), git("branch", "--list", "builder/*")]).toEqual([false, ""]);
    expect(await json("crew", "receipts", "bee")).toMatchObject([
      { author: { name: "mock" }, changes: [{ path: "b.txt" }] },
    ]);
    expect((await run("verify")).status).toBe(0);
    expect(await json("doctor")).toContainEqual(expect.objectContaining({ name: "Git", state: "ok" }));
    expect(await json("crew", "stop")).toEqual({ isHubStopped: true });
  });

  test("follows spir step by step, with approvals that lapse, a rollback, a crash and fresh lessons", async () => {
    let hold = true;
    const { model, asked } = await crewModel(async ({ phase, said, isReviewer }) => {
      if (isReviewer) return undefined;
      if (phase === "specify") return write("docs/specs/s.md", "Spec\n");
      if (phase === "plan") return write("docs/plans/s.md", "## Step 1: First\n## Step 2: Second\n");
      if (said.includes("Step 2") && hold)
        await new Promise(() => {
          hold = false;
        });
      if (said.includes("Rewrite the plan"))
        return write("docs/plans/s.md", "## Step 1: First\n## Step 2: Second\nMore\n");
      return phase === "implement" ? write(`${/Step \d: (\w+)/.exec(said)[1]}.txt`, "x\n") : undefined;
    });
    const { crew, start, reaches, put, read, crash, json } = repositoryWith();
    await start();
    const { worktree } = await crew.spawn({ task: "Build", name: "s", protocol: "spir", model });
    const { gate } = await reaches("s", "spec");
    put("docs/specs/s.md", "Other\n", worktree);
    await expect(crew.approve({ name: "s", digest: gate.digest })).rejects.toThrow("has changed");
    await reaches("s", "spec");
    put("LESSONS.md", "Mind the gap.\n");
    await crew.approve({ name: "s" });
    await reaches("s", "plan");
    expect(asked.find(({ phase }) => phase === "plan").said).toContain("Mind the gap.");
    await crew.approve({ name: "s" });

    await eventually(() => hold).toBe(false);
    await crash();
    expect(await json("crew", "status")).toMatchObject([{ state: "paused", phase: "implement" }]);
    await start();
    await reaches("s", "pr");
    expect(asked.filter(({ said, isReviewer }) => !isReviewer && said.includes("Step 1: First"))).toHaveLength(1);
    expect(read("Second.txt", worktree)).toBe("x\n");

    await crew.rollBack({ name: "s", phase: "plan" });
    expect((await reaches("s", "plan")).approvals.map(({ gate }) => gate)).toEqual(["spec"]);
    expect(existsSync(`${worktree}/First.txt`)).toBe(false);
    await crew.approve({ name: "s" });
    await reaches("s", "pr");
    await crew.diff({ name: "s", client: "mine" });
    await crew.reject({ name: "s", reason: "Rewrite the plan" });
    expect((await reaches("s", "plan")).gate.remarks[0]).toContain("has changed since");
    await crew.approve({ name: "s", client: "mine" });
    await reaches("s", "pr");
    await crew.approve({ name: "s" });
    put("late.txt", "unseen\n", worktree);
    await expect(crew.merge({ name: "s" })).rejects.toThrow("lapsed");
    await reaches("s", "pr");
    await crew.approve({ name: "s" });
    await crew.merge({ name: "s" });
    await reaches("s", "verified");
    await crew.approve({ name: "s" });
    await reaches("s", "merged");
  });

  test("follows bugfix, checks only the fix, and is told its findings when it has gone back", async () => {
    const { model, asked } = await crewModel(({ phase }) => {
      if (phase === "investigate") return { text: "The cause is in a.txt." };
      return phase === "fix" ? write("a.txt", "mended\n") : undefined;
    });
    const checks = ["grep mended a.txt"];
    const { crew, start, reaches, read } = repositoryWith({
      ".bothy/settings.json": JSON.stringify({ crew: { checks } }),
    });
    const turns = () => asked.filter(({ isReviewer }) => !isReviewer);
    await start();
    await crew.spawn({ task: "It is wrong", name: "b", protocol: "bugfix", model, root: "/" });
    expect((await reaches("b", "pr")).gate.remarks).toEqual(["`grep mended a.txt` passed."]);
    expect(turns().map(({ phase }) => phase)).toEqual(["investigate", "fix", "review"]);

    // Going back starts a new conversation, which has not heard the investigation.
    await crew.rollBack({ name: "b", phase: "fix" });
    await reaches("b", "pr");
    expect(turns()[3]).toMatchObject({ phase: "fix", said: expect.stringContaining("The cause is in a.txt.") });

    await crew.approve({ name: "b" });
    await crew.merge({ name: "b" });
    expect(read("a.txt")).toBe("mended\n");
  });

  test("takes its protocol and its area from an issue's labels, unless it is told otherwise", async () => {
    const labels = { 1: ["kind/bug", "area: sync"], 2: ["debugging"], 3: ["bug"] };
    const { url } = await listen((request, response) => {
      const [, number, comments] = /issues\/(\d)(\/comments)?/.exec(request.url);
      const issue = { number, title: "T", state: "open", labels: labels[number].map((name) => ({ name })) };
      response.setHeader("content-type", "application/json").end(JSON.stringify(comments ? [] : issue));
    });
    const { model } = await crewModel(() => undefined);
    const { crew, start, settings } = repositoryWith({}, { GITEA_TOKEN: "dummy" });
    settings({ tracker: { kind: "gitea", url, project: "ann/notes" } });
    await start();
    const spawn = (issue: string, protocol?: string) => crew.spawn({ issue, protocol, model, root: "/" });
    expect(await spawn("1")).toMatchObject({ protocol: "bugfix", area: "sync" });
    expect(await spawn("2")).toMatchObject({ protocol: "air" });
    expect(await spawn("3", "pir")).toMatchObject({ protocol: "pir" });
  });

  test("a reviewer that is missing or gives no verdict abstains, and neither that nor the last round lets a phase pass", async () => {
    let verdict = "I would say APPROVE, REQUEST_CHANGES or COMMENT.";
    const { model, asked } = await crewModel(({ phase, isReviewer, said }) => {
      if (isReviewer) return said.includes("Try writing") ? write("r.txt", "") : { text: verdict };
      return phase === "specify" ? write(/docs\/specs\/\w+\.md/.exec(said)[0], "Spec\n") : undefined;
    });
    const { crew, start, reaches, settings } = repositoryWith();
    settings({ reviewers: [{ model }, { harness: "codex", command: "/nowhere/codex" }] });
    await start();
    await crew.spawn({ task: "Build", name: "a", protocol: "aspir", model });
    const silent = await reaches("a", "review");
    expect(silent).toMatchObject({
      phase: "specify",
      gate: { remarks: [expect.stringContaining("not been reviewed")] },
    });
    expect(silent.reviews.map((review) => review.verdict)).toEqual([undefined, undefined]);

    verdict = "Too vague.\nREQUEST_CHANGES";
    await crew.spawn({ task: "Build", name: "b", protocol: "aspir", model });
    expect((await reaches("b", "review")).gate.remarks.join()).toMatch(/used its rounds.*Too vague/s);
    expect(asked.filter(({ said }) => said.startsWith("This phase cannot end yet"))).toHaveLength(3);

    const { worktree } = await crew.spawn({ task: "Try writing", name: "c", protocol: "aspir", model });
    await reaches("c", "review");
    expect(existsSync(`${worktree}/r.txt`)).toBe(false);
    expect(["**APPROVE**", "APPROVE\nNo:\nVerdict: request changes", "> APPROVE", "I approve"].map(verdictIn)).toEqual([
      "APPROVE",
      "REQUEST_CHANGES",
      undefined,
      undefined,
    ]);
  });

  test("a project's protocol and checks count at once, in the sandbox, and its host commands only once it is trusted", async () => {
    const { model } = await crewModel(({ phase, said }) => {
      if (phase === "implement") return write("b.txt", "bad\n");
      return said.includes("ended with status 1")
        ? write("b.txt", "good\n")
        : phase === "notes"
          ? write("NEWS", "b\n")
          : undefined;
    });
    const { crew, start, reaches, json, read } = repositoryWith({
      ".bothy/settings.json": JSON.stringify({
        crew: {
          checks: ["touch junk; grep good b.txt"],
          setup: ["echo ran > set-up"],
          devServer: `node -e 'require("http").createServer((_, r) => r.end("hi")).listen(process.env.PORT)'`,
        },
      }),
      ".bothy/protocols/air.json": JSON.stringify({
        phases: [{ name: "notes", prompt: "Write NEWS.", checks: ["test -s NEWS"] }],
      }),
    });
    await start();
    await crew.spawn({ task: "Add b", name: "a", model, root: "/" });
    expect(await reaches("a", "pr")).toMatchObject({
      phases: ["implement", "notes", "review"],
      gate: { remarks: [expect.stringContaining("passed")] },
    });
    expect((await crew.diff({ name: "a" })).files.map(({ path }) => path)).toEqual(["NEWS", "b.txt"]);
    await expect(crew.devServer({ name: "a", isOn: true })).rejects.toThrow("trusted");

    const { code, asks } = await json("trust");
    expect(asks.join()).toContain("echo ran > set-up");
    await json("trust", "--confirm", code);
    const { worktree } = await crew.spawn({ task: 'replace "one" with "uno"', name: "b", root: "/" });
    await eventually(() => read("a.txt", worktree)).toBe("uno\n");
    expect(read("set-up", worktree)).toBe("ran\n");
    const { url } = await crew.devServer({ name: "a", isOn: true });
    const page = () =>
      fetch(url).then(
        (response) => response.text(),
        () => "closed",
      );
    await eventually(page).toBe("hi");
    await crew.devServer({ name: "a", isOn: false });
    expect(await page()).toBe("closed");
  });

  test("commits for itself in the sandbox, and a check on the host has neither tokens nor a person's rights", async () => {
    const command = "printf '\\0' > b.bin && git add -A && git commit -m 'Its own'";
    const { model } = await crewModel(({ phase }) =>
      phase === "implement" ? { calls: [["run_command", { command }]] } : undefined,
    );
    const hostChecks = ['test -z "$GH_TOKEN$OPENAI_API_KEY" && test -n "$BOTHY_AGENT"'];
    const { crew, start, reaches, json, git } = repositoryWith(
      { ".bothy/settings.json": JSON.stringify({ crew: { hostChecks } }) },
      { GH_TOKEN: "dummy", OPENAI_API_KEY: "dummy" },
    );
    await json("trust", "--confirm", (await json("trust")).code);
    await start();
    await crew.spawn({ task: "Add b", name: "a", model, root: "/" });
    expect((await reaches("a", "pr")).gate.remarks).toEqual([
      expect.stringContaining("passed"),
      expect.stringMatching(/shows no lines.*b\.bin/),
    ]);
    expect(git("log", "--format=%an: %s", "main..builder/a")).toBe("a (Bothy): Its own");
  });

  test("with no model keeps its gate after a message that it cannot follow", async () => {
    const { crew, start, reaches, read } = repositoryWith();
    await start();
    await crew.spawn({ task: 'replace "one" with "uno"', name: "a" });
    await reaches("a", "pr");
    await crew.send({ to: "a", text: "Looks good" });
    expect((await reaches("a", "pr")).notices).toEqual([expect.stringContaining("could not follow")]);
    await crew.approve({ name: "a" });
    await crew.merge({ name: "a" });
    expect(read("a.txt")).toBe("uno\n");
  });

  test("that failed for want of a model takes one that is set later, and merges nothing if it does nothing", async () => {
    const { model, asked } = await crewModel(() => undefined);
    const { crew, start, reaches, settings } = repositoryWith();
    await start();
    await crew.spawn({ task: "Greet people", name: "a" });
    await reaches("a", "failed");
    settings({ builder: { model } });
    await crew.retry({ name: "a" });
    await reaches("a", "pr");
    expect(asked[0].said).toMatch(/Greet people.*Phase: implement/s);
    await crew.approve({ name: "a" });
    await expect(crew.merge({ name: "a" })).rejects.toThrow("nothing to merge");
  });

  test("builders queue, and a conflict at the merge goes back through the gate", async () => {
    let release: () => void;
    const { model } = await crewModel(async ({ phase, said }) => {
      if (said.includes("Resolve the conflicts"))
        return {
          calls: [
            ["read_file", { path: "a.txt" }],
            ["write_file", { path: "a.txt", content: "x y\n" }],
          ],
        };
      if (phase === "implement" && !release)
        await new Promise<void>((resolve) => {
          release = resolve;
        });
      return phase === "implement" ? write("a.txt", `${/Say (\w)/.exec(said)[1]}\n`) : undefined;
    });
    const { crew, start, reaches, settings, builder, read, put, git } = repositoryWith();
    settings({ maxBuilders: 1 });
    await start();
    for (const name of ["x", "y"]) await crew.spawn({ task: `Say ${name}`, name, model });
    await eventually(() => release).toBeDefined();
    expect((await builder("y")).state).toBe("queued");
    put("stray.txt", "");
    release();
    expect((await reaches("x", "pr")).notices).toEqual([expect.stringContaining("stray.txt")]);
    await reaches("y", "pr");
    for (const name of ["x", "y"]) await crew.approve({ name });
    put("a.txt", "mine\n");
    await expect(crew.merge({ name: "x" })).rejects.toThrow("local changes");
    expect(read("a.txt")).toBe("mine\n");
    git("checkout", "a.txt");
    await crew.merge({ name: "x" });
    await expect(crew.merge({ name: "y" })).rejects.toThrow("conflicts with main in a.txt");
    expect(read("a.txt")).toBe("x\n");
    await reaches("y", "pr");
    await crew.approve({ name: "y" });
    await crew.merge({ name: "y" });
    expect([read("a.txt"), git("fsck", "--no-dangling")]).toEqual(["x y\n", ""]);
  });

  test("an approval names what its own client showed, whatever another has been shown since", async () => {
    const { crew, start, reaches, run } = repositoryWith();
    await start();
    await crew.spawn({ task: 'replace "one" with "uno"', name: "a" });
    await reaches("a", "pr");
    await run("crew", "diff", "a");
    await crew.send({ to: "a", text: 'replace "uno" with "unseen"' });
    await eventually(async () => (await crew.diff({ name: "a" })).files[0].patch).toContain("unseen");
    await reaches("a", "pr");
    await crew.diff({ name: "a", client: "another" });
    expect((await run("crew", "approve", "a")).stderr).toContain("has changed since you were shown it");
    await run("crew", "diff", "a");
    expect((await run("crew", "approve", "a")).status).toBe(0);
  });

  test.skipIf(lacksLinux())("work that passes alone, and fails with what was merged meanwhile, goes back", async () => {
    const { model } = await crewModel(({ phase, said }) => {
      if (said.includes("has moved on")) return { calls: [["run_command", { command: "rm y.db; echo > y.txt" }]] };
      return phase === "implement" ? write(/Add (\S+)/.exec(said)[1], "\n") : undefined;
    });
    const { crew, start, reaches, settings, git, gitIn } = repositoryWith();
    settings({ checks: ["test $(ls | grep -c db$) -le 1"] });
    await start();
    for (const file of ["x.db", "y.db", "z.txt"])
      await crew.spawn({ task: `Add ${file}`, name: file[0], model, root: "/" });
    for (const name of "xyz") await reaches(name, "pr").then(() => crew.approve({ name }));
    const [x, y, z] = await Promise.allSettled(Array.from("xyz", (name) => crew.merge({ name })));
    expect([x.status, z.status]).toEqual(["fulfilled", "fulfilled"]);
    expect(y).toMatchObject({ reason: { message: expect.stringContaining("builder/y fails `test") } });
    expect(git("ls-files").split("\n")).toEqual(["a.txt", "x.db", "z.txt"]);
    expect(gitIn((await reaches("z", "merged")).worktree, "status", "--short")).toBe("");
    await reaches("y", "pr");
    await crew.approve({ name: "y" });
    await crew.merge({ name: "y" });
    expect(git("ls-files").split("\n")).toEqual(["a.txt", "x.db", "y.txt", "z.txt"]);
  });

  test("cleaning up saves what was not merged, spares a namesake, and a lost worktree is a failure", async () => {
    const { model } = await crewModel(({ phase, said }) =>
      said.includes("Hang") ? new Promise(() => {}) : phase === "implement" ? write("b.txt", "two\n") : undefined,
    );
    const { crew, start, reaches, put, git, crash, builder } = repositoryWith();
    await start();
    const old = await crew.spawn({ task: "Add b", name: "x", model });
    await reaches("x", "pr");
    put("untracked.txt", "precious", old.worktree);
    put(".env", "KEY=1", old.worktree);
    await expect(crew.cleanUp({ name: "x" })).rejects.toThrow(".env");
    const { savedAs } = await crew.cleanUp({ name: "x", force: true });
    expect(git("ls-tree", "--name-only", savedAs).split("\n")).toEqual(["a.txt", "b.txt", "untracked.txt"]);

    const { worktree } = await crew.spawn({ task: "Hang", name: "x", model });
    await expect(crew.cleanUp({ name: old.id })).rejects.toThrow("Nobody here");
    await reaches("x", "working");
    await crash();
    rmSync(worktree, { recursive: true });
    await start();
    expect(await builder("x")).toMatchObject({ state: "failed", message: "Its worktree has been removed." });
    await expect(crew.send({ to: "x", text: "Hello" })).rejects.toThrow("cannot be written to");
    await crew.cleanUp({ name: "x" });
    expect(git("worktree", "list").split("\n")).toHaveLength(1);
  });
});
