import { Ajv2020 } from "ajv/dist/2020.js";
import { expect, test } from "vitest";
import { mockModel } from "../support/mock-model.ts";
import { ended, invite, serve, writes } from "./hub.ts";

/** Without this, a description with no fields at all would fit every answer. */
const closed = (document: object) =>
  JSON.parse(JSON.stringify(document), (_, value) =>
    value?.type === "object" && value.properties ? { additionalProperties: false, ...value } : value,
  );

test("the API's document describes each answer, and real answers have exactly those fields", async () => {
  const { baseUrl } = await mockModel([writes("made.txt"), { text: "Done" }]);
  const hub = await serve({ files: { "notes.md": "Notes\n", "sums.csv": "Name,Count\nAnn,3\n" } });
  const [folder, room] = [hub.operator, await hub.room()];
  await invite(room, "Ed");
  const { paths, components } = closed(await folder.call("GET /api/openapi.json"));
  const schemaOf = (operation) => Object.values(operation.responses[200].content)[0].schema;
  const undescribed = Object.keys(paths).filter((path) => !Object.values(paths[path]).every(schemaOf));
  expect(undescribed).toEqual([]);

  const ajv = new Ajv2020({ strict: false });
  // It reads the answer as it was sent, where a client would turn bytes back into bytes.
  const check = async ({ token, workspace }, route: string, body?: object) => {
    const [method, path] = route.replace(" ./", " /api/workspaces/{workspace}/").split(" ");
    const request = { method, headers: { authorization: `Bearer ${token}` }, body: JSON.stringify(body) };
    const answer = await (await fetch(new URL(path.replace("{workspace}", workspace), hub.address), request)).json();
    const fits = ajv.compile({ ...schemaOf(paths[path][method.toLowerCase()]), components });
    expect.soft(fits(answer) ? [] : fits.errors, `${route} gave ${JSON.stringify(answer)}`).toEqual([]);
    return answer;
  };
  const engine = async (name: string, ...args: unknown[]) =>
    (await check(folder, `POST ./engine/${name}`, { args })).result;

  await room.write("plan.txt", "Plan\n");
  await check(room, "POST ./channel", { id: "first", text: "Hello" });
  await check(room, "POST ./invitations", {});
  await check(room, "POST ./pull", {});
  await check(room, "POST ./download", { ranges: [{ digest: "0".repeat(64), sizeBytes: 1, offsetBytes: 0 }] });
  await check(room, "POST ./notices/read");
  for (const path of ["/api/me", "/api/devices", "./room", "./channel", "./notices"]) await check(room, `GET ${path}`);

  await engine("files.save", "notes.md", "More\n", "Notes\n", "Edit");
  await engine("files.open", "notes.md");
  await engine("files.bytes", "notes.md");
  await engine("files.list", "");
  await engine("search.lines", { text: "More" });
  const { at } = await engine("sheets.open", "sums.csv");
  await engine("sheets.cells", at, [0, 1], 0, 1);
  await engine("git.init");
  await engine("git.status");
  await engine("runs.choose", "r1", { model: { model: "mock", baseUrl }, mode: "review" });
  await engine("runs.send", "r1", { id: "first", text: "Make it" });
  await ended(folder, "r1");
  await engine("runs.read", "r1");
  const [proposal] = await engine("review.list");
  await engine("review.approve", proposal.id, {});
  const [receipt] = await engine("history.log", 10);
  await engine("history.diff", receipt.id);
  await engine("history.undo", receipt.id);
  await check(folder, "POST ./crew/status");
}, 60_000);
