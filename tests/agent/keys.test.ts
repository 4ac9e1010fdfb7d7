import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { removeKey, storeKey } from "../../hosts/node/keychain.ts";
import { connect } from "../../hosts/node/models.ts";
import { bothyIn } from "../support/bothy.ts";
import { mockModel } from "../support/mock-model.ts";
import { scratchFolder } from "../support/scratch.ts";

// A test must not touch the keychain of whoever runs it.
const keychain = vi.hoisted(() => new Map<string, string>());
vi.mock("@napi-rs/keyring", () => ({
  AsyncEntry: class {
    constructor(_: string, slot: string) {
      Object.assign(this, {
        setPassword: async (key: string) => keychain.set(slot, key),
        getPassword: async () => keychain.get(slot) ?? null,
        deleteCredential: async () => keychain.delete(slot),
      });
    }
  },
}));
afterEach(() => vi.unstubAllEnvs());

async function keySentTo({ baseUrl, requests }: Awaited<ReturnType<typeof mockModel>>) {
  const model = await connect({ model: "m", baseUrl });
  await model.reply({
    instructions: "Hello",
    journal: [],
    tools: [],
    signal: new AbortController().signal,
    onEvent: () => {},
  });
  return requests.at(-1)?.headers.authorization;
}

test("a stored key goes to its own origin alone, yields to the variable, and is in no file", async () => {
  const home = scratchFolder();
  vi.stubEnv("BOTHY_HOME", home).stubEnv("BOTHY_API_KEY", "");
  const [own, other] = [await mockModel(Array(3).fill({ text: "Hi" })), await mockModel([{ text: "Hi" }])];
  const slot = `custom/${new URL(own.baseUrl).origin}`;
  await storeKey(slot, "stored-key");
  await storeKey(`provider/${new URL(other.baseUrl).origin}`, "official-key");
  expect([await keySentTo(own), await keySentTo(other)]).toEqual(["Bearer stored-key", undefined]);
  expect(readFileSync(join(home, "keychain.json"), "utf8")).not.toContain("-key");
  vi.stubEnv("BOTHY_API_KEY", "variable-key");
  expect(await keySentTo(own)).toBe("Bearer variable-key");
  vi.stubEnv("BOTHY_API_KEY", "");
  expect([await removeKey(slot), keychain.has(slot), await keySentTo(own)]).toEqual([true, false, undefined]);
});

test.runIf(process.platform === "linux")("with no keychain, a key is refused and stored nowhere else", async () => {
  const bothy = bothyIn();
  const env = { DBUS_SESSION_BUS_ADDRESS: `unix:path=${bothy.folder}/no-bus`, DEEPSEEK_API_KEY: "dummy" };
  const { status, stderr } = await bothy.run(["key", "set", "openai"], { env, stdin: "dummy-key\n" });
  expect([status, stderr]).toEqual([1, expect.stringMatching(/^bothy: .*keychain is missing.*\n.*variable.*\n$/)]);
  expect((await bothy.run(["key"], { env })).stdout).toMatch(/openai +none\ndeepseek +DEEPSEEK_API_KEY/);
});
