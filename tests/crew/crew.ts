// A Git repository with a crew, its background hub, and a model that answers by what it is asked.

import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { crewOn } from "../../worker/crew/api.ts";
import { HubClient } from "../../worker/sync/client.ts";
import { bothyIn } from "../support/bothy.ts";
import { mockModel, type Received, type Turn } from "../support/mock-model.ts";

export const SLOWLY = { timeout: 180_000 };
export const eventually = (read: () => unknown) => expect.poll(read, { timeout: 90_000 });
export const write = (path: string, content: string): Turn => ({ calls: [["write_file", { path, content }]] });

export interface Asked extends Received {
  /** The last thing that it was told, and the phase that that begins. */
  readonly said: string;
  readonly phase?: string;
  readonly system: string;
  readonly isReviewer: boolean;
}

/** Once its calls have been answered it says "Done", unless `afterCalls` has more. */
export async function crewModel(
  answer: (asked: Asked) => Turn | undefined | Promise<Turn | undefined>,
  afterCalls?: (asked: Asked) => Turn | undefined,
) {
  const asked: Asked[] = [];
  const step = async (request: Received) => {
    const [system, last] = [request.messages[0].content, request.messages.at(-1)];
    const said = request.messages.findLast(({ role }) => role === "user").content;
    const each = {
      ...request,
      system,
      said,
      phase: /# Phase: (\w+)/.exec(said)?.[1],
      isReviewer: system.includes("You are a reviewer"),
    };
    if (last.role === "tool") return afterCalls?.(each) ?? { text: "Done" };
    asked.push(each);
    return (await answer(each)) ?? { text: each.isReviewer ? "Fine.\n\nAPPROVE" : "Done" };
  };
  const { baseUrl, flags, requests } = await mockModel(Array(5000).fill(step));
  return { asked, requests, flags, model: { model: "mock", baseUrl } };
}

export function repositoryWith(files: Record<string, string> = {}, env: Record<string, string> = {}) {
  const bothy = bothyIn({ "a.txt": "one\n", ...files });
  const { folder, home } = bothy;
  const gitIn = (cwd: string, ...args: string[]) =>
    execFileSync("git", ["-c", "user.name=Ann", "-c", "user.email=ann@example.com", ...args], {
      cwd,
      env: bothy.launch([]).env,
      encoding: "utf8",
      stdio: "pipe",
    }).trim();
  const git = (...args: string[]) => gitIn(folder, ...args);
  git("init", "-b", "main");
  git("add", ".");
  git("commit", "-m", "Start");
  const run = (...args: string[]) => bothy.run(args, { env });
  const json = async (...args: string[]) => {
    const { stdout, stderr } = await run(...args, "--json");
    expect(stdout, stderr).not.toBe("");
    return JSON.parse(stdout);
  };
  onTestFinished(async () => {
    await run("crew", "stop");
    await run("hub", "stop");
  });
  const hub = () => JSON.parse(readFileSync(join(home, "hub.json"), "utf8"));
  let workspace: string;
  const crew = crewOn({ call: (route, input) => new HubClient(hub()).call(route, { ...input, workspace }) }, "");
  const start = async () => {
    await json("hub", "start");
    workspace = (await new HubClient(hub()).call<{ id: string }>("POST /api/folders", { path: folder })).id;
  };
  const builder = async (name: string) => (await crew.status()).builders.find((each) => each.name === name);
  const put = (path: string, text: string) => {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
  };
  return {
    ...{ bothy, folder, home, git, gitIn, run, json, crew, start, builder, hub },
    put: (path: string, text: string, root = folder) => put(join(root, path), text),
    read: (path: string, root = folder) => readFileSync(join(root, path), "utf8"),
    settings: (crew: object) => put(join(home, "settings.json"), JSON.stringify({ crew })),
    /** Waits for a state, or for a gate by its name. */
    reaches: async (name: string, wanted: string) => {
      await eventually(async () => {
        const { state, gate, message } = await builder(name);
        if (state === "failed" && wanted !== state) return `failed: ${message}`;
        return gate?.name ?? state;
      }).toMatch(new RegExp(`^(${wanted}$|failed: )`));
      const found = await builder(name);
      expect(found.gate?.name ?? found.state, found.message).toBe(wanted);
      return found;
    },
    /** With no chance to tidy up. */
    crash: async () => {
      const { pid, ...address } = hub();
      process.kill(pid, "SIGKILL");
      await eventually(() => new HubClient(address).call("GET /api/me").catch(() => "gone")).toBe("gone");
    },
  };
}
