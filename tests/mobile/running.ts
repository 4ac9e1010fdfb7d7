// What the tests of the page share.

import { expect, onTestFinished } from "vitest";
import type { Mode } from "../../worker/agent/journal.ts";
import { mockModel, type Script } from "../support/mock-model.ts";
import { scratchFolder } from "../support/scratch.ts";
import type { OpenNative } from "./native.ts";
import { openPhone } from "./phone.ts";
import type { OpenWebView } from "./web-views.ts";

export const KEY = "dummy-key-for-a-test-0123456789";

export const eventually = <T>(ask: () => T) => expect.poll(ask, { timeout: 120_000, interval: 50 });

/** It lasts as long as the test. */
export async function startPhone(openView: OpenWebView, openNative?: OpenNative, folder = scratchFolder()) {
  const phone = await openPhone(folder, openView, openNative);
  onTestFinished(phone.close);
  phone.bridge.start();
  const { engine, device, native } = phone;
  const journal = async (run: string) => (await engine.runs.read(run)).journal;
  return {
    ...phone,
    journal,
    ended: (run: string) => eventually(async () => (await journal(run)).at(-1)).toMatchObject({ type: "end" }),
    /** Chooses a scripted model, and has the person type its key. */
    useModel: async (script: Script, mode: Mode = "automatic") => {
      const mock = await mockModel(script);
      const model = { model: "mock", baseUrl: mock.baseUrl };
      await engine.settings.change({ models: { mock: model }, defaultModel: "mock", mode });
      native.will({ type: KEY });
      expect(await device.enterKey(model)).toBe(true);
      return { ...mock, model };
    },
  };
}
