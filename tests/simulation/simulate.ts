// Runs the real engine, with several writers and injected faults, against a model that shares none of its code.
//
// In the model a file is a few slots, each holding a token that is never used twice. A change sets one slot in each
// of some files, and may land exactly when each of those slots still holds what its author last saw there.

import assert from "node:assert/strict";
import { seeded } from "../support/random.ts";
import { agentIn, contentsOf, decode, encode, save, write } from "../workspace/actors.ts";
import { FAULTS, isInjected, Machine } from "./machine.ts";

const PATHS = ["a", "b", "d/c"];
const SLOTS = 3;
const STEPS = 14;
/** A landing takes about this many calls to the ports, so a fault can strike at any of them. */
const CALLS = 70;

type Files = Record<string, string[]>;
interface Setting {
  path: string;
  slot: number;
  from: string;
  to: string;
}
interface Change {
  id: string;
  settings: Setting[];
  /** A file that it also makes, in a new folder. */
  made?: string;
  commit?: string;
}

const textOf = (slots: string[]) => slots.map((token, slot) => `slot ${slot}\n${token}\n`).join("");
const slotsOf = (text: string) => text.split("\n").filter((_, line) => line % 2 === 1);

export async function simulate(core: WebAssembly.Module, seed: number) {
  const random = seeded(seed);
  const machine = new Machine(core, random, random.chance(0.8));
  const { folder } = machine;
  let tokens = 0;
  const token = () => `token-${++tokens}.`;
  const model: Files = Object.fromEntries(PATHS.map((path) => [path, Array.from({ length: SLOTS }, token)]));
  const made = new Set<string>();
  const landed: Change[] = [];
  const undoable: Change[] = [];
  const observer = (await machine.start()).workspace;
  folder?.put("d");
  if (folder) for (const path of PATHS) folder.put(path, encode(textOf(model[path])));
  else await save(observer, Object.fromEntries(PATHS.map((path) => [path, textOf(model[path])])));

  const writers = ["r1", "r2", "r3"].map((run) => ({ run, seen: {} as Files, process: undefined, agent: undefined }));
  type Writer = (typeof writers)[number];

  /** Tries until it gets an answer, starting the writer's process again after each crash. */
  const persist = async <T>(writer: Writer, work: () => Promise<T>): Promise<T> => {
    for (;;) {
      try {
        if (!writer.process || writer.process.hasCrashed) {
          const process = await machine.start();
          writer.agent = await agentIn(process.workspace, writer.run);
          writer.process = process;
        }
        return await work();
      } catch (error) {
        if (!isInjected(error)) throw error;
      }
    }
  };

  const read = async (writer: Writer, path: string) => {
    writer.seen[path] = slotsOf(await persist(writer, () => writer.agent.read(path)));
    assert.deepEqual(writer.seen[path], model[path]);
  };

  const plan = async (writer: Writer): Promise<Change> => {
    const paths = [...new Set([random.pick(PATHS), random.pick(PATHS)])];
    for (const path of paths) if (!writer.seen[path] || random.chance(0.4)) await read(writer, path);
    const settings = paths.map((path) => {
      const slot = random.below(SLOTS);
      return { path, slot, from: writer.seen[path][slot], to: token() };
    });
    return { id: token(), settings, made: random.chance(0.3) ? `${token()}d/f` : undefined };
  };

  const submit = async (writer: Writer, change: Change) => {
    const intended = change.settings.map(({ path, slot, to }) => [path, writer.seen[path].with(slot, to)] as const);
    const changes = intended.map(([path, slots]) => write(path, textOf(slots)));
    if (change.made) changes.push(write(change.made, "made"));
    const landing = await persist(writer, () => writer.agent.view.land(changes, { reason: change.id, id: change.id }));
    if (landing.outcome !== "committed") return assert.equal(landing.why, "conflict");
    change.commit = landing.commit;
    Object.assign(writer.seen, Object.fromEntries(intended));
    landed.push(change);
    if (change.made) made.add(change.made);
  };

  const injectFaults = () => {
    for (let count = random.below(4); count > 0; count--)
      machine.failAfter(random.below(CALLS * count), random.pick(FAULTS));
  };

  const isFresh = ({ path, slot, from }: Setting) => model[path][slot] === from;

  const writeAtOnce = async () => {
    const racers = [...new Set([random.pick(writers), random.pick(writers)])];
    const changes = [];
    for (const writer of racers) changes.push(await plan(writer));
    injectFaults();
    await Promise.all(racers.map((writer, index) => submit(writer, changes[index])));
    for (const change of changes.filter(({ commit }) => commit).sort((a, b) => a.commit - b.commit)) {
      assert.ok(change.settings.every(isFresh), "an edit was overwritten unseen");
      for (const { path, slot, to } of change.settings) model[path][slot] = to;
      undoable.push(change);
    }
    for (const change of changes)
      assert.ok(change.commit || !change.settings.every(isFresh), "a fresh change was refused");
  };

  /** Returns the token that the person typed, unless the file was not there to open. */
  const editOutside = (path: string) => {
    const bytes = folder.entries.get(path)?.bytes;
    if (!bytes) return undefined;
    const typed = token();
    folder.put(path, encode(textOf(slotsOf(decode(bytes)).with(random.below(SLOTS), typed))));
    return typed;
  };

  const takeFromFolder = (path: string) => {
    model[path] = slotsOf(decode(folder.entries.get(path).bytes));
  };

  const saveDuringLanding = async () => {
    const writer = random.pick(writers);
    const change = await plan(writer);
    const [{ path }, ...others] = change.settings;
    let typed: string | undefined;
    machine.actAfter(random.below(CALLS), () => {
      typed = editOutside(path);
    });
    injectFaults();
    await submit(writer, change);
    machine.calm();
    const kept = [(await contentsOf(observer))[path]];
    for (const { id, author } of await observer.review.list()) {
      if (author.kind === "outside") kept.push(JSON.stringify(await observer.diff(id)));
    }
    assert.ok(!typed || kept.join().includes(typed), "a person's save was lost");
    takeFromFolder(path);
    if (change.commit) for (const setting of others) model[setting.path][setting.slot] = setting.to;
  };

  const undo = async () => {
    const [change] = undoable.splice(random.below(undoable.length), 1);
    const writer = random.pick(writers);
    injectFaults();
    await persist(writer, () => writer.process.workspace.undo(change.commit)).catch((error) =>
      assert.match(error.message, /already been undone/),
    );
    for (const { path, slot, from, to } of change.settings) if (model[path][slot] === to) model[path][slot] = from;
    made.delete(change.made);
  };

  for (let step = 0; step < STEPS; step++) {
    machine.pass(random.pick([0, 5, 5000]));
    const choice = random.below(10);
    if (choice < 2 && folder) {
      const path = random.pick(PATHS);
      editOutside(path);
      takeFromFolder(path);
    } else if (choice < 4 && folder) await saveDuringLanding();
    else if (choice === 4 && undoable.length > 0) await undo();
    else await writeAtOnce();
    machine.calm();

    const expected = [...PATHS.map((path) => [path, textOf(model[path])]), ...[...made].map((path) => [path, "made"])];
    assert.deepEqual(await contentsOf(observer), Object.fromEntries(expected));
    assert.deepEqual(
      [...(folder?.entries.keys() ?? [])].filter((path) => path.includes(".bothy")),
      [],
      "a stray file was left",
    );
  }

  const receipts = (await observer.log()).filter(({ author }) => author.kind === "agent");
  const acknowledged = landed.map(({ commit, id }) => `${commit} ${id}`);
  assert.deepEqual(
    receipts.map(({ id, reason }) => `${id} ${reason}`).sort(),
    acknowledged.sort(),
    "a commit was lost or repeated",
  );
  assert.deepEqual((await observer.verify()).problems, []);
  return machine.struck;
}
