// An issue on a real Gitea goes through pir to a merged pull request.

import { expect, test } from "vitest";
import { crewModel, eventually, repositoryWith, write } from "../crew/crew.ts";
import { lacksGitea, startGitea } from "../support/gitea.ts";

test.skipIf(lacksGitea())("an issue becomes a merged pull request, with a hub restart in the middle", async () => {
  const { url, token, api, remote } = await startGitea();
  let isFirstTry = true;
  const { flags, asked } = await crewModel(async ({ phase }) => {
    if (phase === "plan") return write("docs/plans/1-greet-people.md", "## Step 1: Greet\n");
    if (phase === "implement" && isFirstTry)
      await new Promise(() => {
        isFirstTry = false;
      });
    return phase === "implement"
      ? write("hello.txt", "Hello\n")
      : phase === "review"
        ? { text: "Adds a greeting." }
        : undefined;
  });
  const { git, json, settings, start, crash, reaches, read } = repositoryWith({}, { GITEA_TOKEN: token });
  git("remote", "add", "origin", remote);
  git("-c", `http.extraHeader=Authorization: token ${token}`, "push", "origin", "main");
  settings({ forge: { kind: "gitea", url } });
  const label = await api("repos/ann/project/labels", { name: "area/words", color: "#00aa00" });
  await api("repos/ann/project/issues", { title: "Greet people", body: "Say hello.", labels: [label.id] });

  expect(await json("crew", "backlog")).toMatchObject([{ id: "1", title: "Greet people" }]);
  const { name, area } = await json("crew", "spawn", "#1", "--protocol", "pir", ...flags);
  await start();
  await reaches(name, "plan");
  expect([area, asked[0].said]).toEqual(["words", expect.stringContaining("Say hello.")]);
  await json("crew", "approve", name);
  await eventually(() => isFirstTry).toBe(false);
  await crash();
  await start();
  await reaches(name, "dev");
  await json("crew", "approve", name);
  await reaches(name, "pr");
  expect((await api("repos/ann/project/branches")).map((branch) => branch.name)).toEqual(["main"]);
  await json("crew", "approve", name);
  const { commit } = await json("crew", "merge", name);

  expect(await api("repos/ann/project/pulls/2")).toMatchObject({
    merged: true,
    merge_commit_sha: commit,
    body: "Adds a greeting.\n\nCloses #1",
  });
  await eventually(async () => (await api("repos/ann/project/issues/1")).state).toBe("closed");
  expect([read("hello.txt"), git("rev-parse", "HEAD"), git("status", "--porcelain")]).toEqual(["Hello\n", commit, ""]);
  expect(await json("crew", "cleanup", name)).toEqual({});
});
