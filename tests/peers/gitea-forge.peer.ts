// The forge contract, and Bothy's own Git, against a real Gitea.

import { expect, test } from "vitest";
import { gitea } from "../../worker/forges/gitea.ts";
import { httpExchange } from "../../worker/git/http.ts";
import { personsGit } from "../../worker/git/persons.ts";
import { HOST, project } from "../git/remotes.ts";
import { lacksGitea, startGitea } from "../support/gitea.ts";

test.skipIf(lacksGitea())(
  "issues are paged and searched, and a pushed branch is merged",
  { timeout: 180_000 },
  async () => {
    const { url, token, api, remote } = await startGitea();
    const { issues, pulls } = gitea({ url, project: "ann/project", token });
    for (let count = 1; count <= 55; count++)
      await api("repos/ann/project/issues", { title: count === 3 ? "Mend the rounding" : `Issue ${count}` });
    expect(new Set((await issues.list(53)).map(({ id }) => id)).size).toBe(53);
    await expect
      .poll(async () => (await issues.list(5, "rounding")).map(({ id }) => id), { timeout: 30_000 })
      .toEqual(["3"]);
    await issues.comment("#3", "On it");
    expect((await issues.view("3")).comments).toEqual([{ author: "ann", body: "On it" }]);
    await expect(issues.view("999")).rejects.toMatchObject({ code: "no-issue" });

    const here = await project({ "a.txt": "one\n" });
    const exchange = httpExchange(async () => ({ username: "x-access-token", password: token }));
    const git = await personsGit(here.workspace, { ...HOST, exchange });
    await git.clone(remote);
    await git.commit("First", []);
    await git.push();
    await git.switch("fix", true);
    here.write({ "a.txt": "two\n" });
    const { commit } = await git.commit("Mend", []);
    await git.push();
    // Gitea takes up a push a little later, and until its first has no pull requests to list.
    const isEmpty = async () => (await api("repos/ann/project")).empty;
    await expect.poll(isEmpty, { timeout: 30_000 }).toBe(false);
    const request = { title: "Mend", body: "Closes #3", branch: "fix", base: "main" };
    const { id } = await pulls.open(request);
    expect(await pulls.open(request)).toMatchObject({ id, head: commit, state: "open" });
    await pulls.merge(id, commit);
    expect((await pulls.view(id)).state).toBe("merged");
    await git.switch("main");
    await git.pull();
    expect([here.read("a.txt"), here.git("rev-parse", "HEAD^2")]).toEqual(["two\n", commit]);
    here.expectSound();
  },
);
