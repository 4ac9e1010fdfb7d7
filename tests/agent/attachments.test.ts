import { createHash } from "node:crypto";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { crc32 } from "node:zlib";
import sharp from "sharp";
import { describe, expect, onTestFinished, test } from "vitest";
import { readAttachment } from "../../worker/agent/attachments.ts";
import { deleteRun } from "../../worker/agent/conversations.ts";
import { journalOf } from "../../worker/agent/journal.ts";
import { bothyIn } from "../support/bothy.ts";
import { lacksChromium, launchChromium } from "../support/chromium.ts";
import { preparedEnvironments } from "../support/environments.ts";
import { mockModel } from "../support/mock-model.ts";
import { agentIn, call } from "./agent.ts";
import { wire } from "./wire.ts";

const environments = await preparedEnvironments();
const hex = (text: string) => Buffer.from(text.replaceAll(" ", ""), "hex");
const MARKER = Buffer.from("Home");
// Little-endian Exif with two entries: the camera's make, and a quarter turn.
const EXIF = Buffer.concat([
  hex("ffe1 002e 457869660000 49492a00 08000000 0200 0f01 0200 04000000"),
  MARKER,
  hex("1201 0300 01000000 06000000 00000000"),
]);

test.skipIf(lacksChromium())(
  "a browser's own pictures and PDF reach each API, upright, scaled down and less their metadata",
  { timeout: 120_000 },
  async () => {
    const browser = await launchChromium();
    onTestFinished(() => browser.close());
    const page = await browser.newPage({ viewport: { width: 200, height: 100 } });
    await page.setContent("<h1>Rent is due</h1>");
    const [png, jpeg, pdf] = [await page.screenshot(), await page.screenshot({ type: "jpeg" }), await page.pdf()];
    const photo = Buffer.concat([jpeg.subarray(0, 2), EXIF, jpeg.subarray(2), MARKER]);
    const shot = Buffer.concat([
      png.subarray(0, 33),
      hex("00000004 74455874"),
      MARKER,
      hex(crc32("tEXtHome").toString(16).padStart(8, "0")),
      png.subarray(33),
    ]);
    const agent = await agentIn();
    const huge = await sharp(png).resize(6000, 3000).webp().toBuffer();
    const attachments = [shot, photo, huge, shot].map((bytes) => ({ name: "picture", bytes }));
    await agent.run([], { attachments });
    const [task] = await agent.workspace.logs.read(journalOf("r1"));
    const sent = [];
    for (const { digest } of task.attachments)
      sent.push(Buffer.from(await readAttachment(agent.workspace.logs, digest)));
    expect(sent.map((bytes) => bytes.includes(MARKER))).toEqual([false, false, false, false]);
    const widthOf = (bytes: Buffer) =>
      page.evaluate(async (values) => (await createImageBitmap(new Blob([Uint8Array.from(values)]))).width, [...bytes]);
    expect(await Promise.all(sent.map(widthOf))).toEqual([200, 100, 1568, 200]);
    expect(task.attachments[0].digest).toBe(createHash("sha256").update(sent[0]).digest("hex"));
    expect(await agent.workspace.logs.names("attached/")).toHaveLength(3);

    const data = sent[0].toString("base64");
    for (const [api, image] of [
      ["chat", { type: "image_url", image_url: { url: `data:image/png;base64,${data}` } }],
      ["responses", { type: "input_image", image_url: `data:image/png;base64,${data}` }],
      ["messages", { type: "image", source: { type: "base64", media_type: "image/png", data } }],
    ] as const) {
      const service = await wire([{ status: 400, body: "" }]);
      await service.run(
        { api },
        {
          attachments: [
            { name: "a.png", bytes: shot },
            { name: "b.pdf", bytes: pdf },
          ],
        },
      );
      const { messages, input } = service.requests[0].body;
      expect((messages ?? input).at(-1).content.slice(1)).toMatchObject([
        image,
        { text: expect.stringContaining("Rent is due") },
        { text: "A task" },
      ]);
    }
  },
);

test("an attachment is sent again on a resume, and lasts until the last conversation that has it is deleted", async () => {
  const { run, workspace } = await agentIn();
  const attachments = [{ name: "notes.txt", bytes: Buffer.from("\ufeffRent is dû", "utf16le") }];
  await run([], { attachments });
  await run([], { attachments, run: "r2" });
  await deleteRun(workspace, "r2");
  expect(JSON.stringify((await run([], { task: "Again" })).requests)).toContain("\\nRent is dû");
  await deleteRun(workspace, "r1");
  expect(await workspace.logs.names()).toEqual([]);
});

test.each([
  ["innocent.txt", /secret file/],
  ["missing", /no such file/],
  ["cut.png", /damaged/],
  ["cut.pdf", /damaged/],
  ["zeros", /not text/],
])("attaching %s is refused before anything is sent", async (name, why) => {
  const bothy = bothyIn({
    ".env": "A=1",
    "cut.png": hex("89504e470d0a1a0a00"),
    "cut.pdf": "%PDF-1.7\n",
    zeros: hex("0000"),
  });
  symlinkSync(".env", join(bothy.folder, "innocent.txt"));
  const model = await mockModel([]);
  const { status, stdout, stderr } = await bothy.run(["run", "Look", "--attach", name, ...model.flags]);
  expect([status, stdout, stderr, model.requests]).toEqual([1, "", expect.stringMatching(why), []]);
});

describe.skipIf(environments.isLacking)("a granted secret", { timeout: 60_000 }, () => {
  test("is read by commands alone, for that run alone, and never reaches the model", async () => {
    const bothy = bothyIn({ ".env": "TOKEN=tr0ub4dor-3\nPIN=1234\n", "b/.env": "x", note: "It is tr0ub4dor-3" });
    const use = call("run_command", { command: '. .env; echo "$((PIN + 1)) $TOKEN"; cat b/.env' });
    const model = await mockModel([
      use,
      call("read_file", { path: ".env" }),
      call("search", { pattern: "PIN" }),
      { text: "Done." },
      use,
      { text: "Done." },
    ]);
    const env = environments.variables;
    await bothy.run(["run", "Test", "--allow-secret", ".env", "--attach", "note", ...model.flags], { env });
    await bothy.run(["run", "--resume", "Again"], { env });
    expect(model.requests[5]?.results).toEqual(
      [
        /1235 \[hidden-secret.*b\/\.env: Permission denied/s,
        /is secret/,
        /No matches/,
        /: \.env: Permission denied/,
      ].map((pattern) => expect.stringMatching(pattern)),
    );
    expect(JSON.stringify(model.requests)).not.toMatch(/tr0ub4dor|PIN=1234/);
  });
});
