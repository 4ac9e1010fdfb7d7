// A phone as a member of a room on a real hub.

import { describe, expect, test } from "vitest";
import { serve } from "../hub/hub.ts";
import { cuttableLine } from "../hub/line.ts";
import { kotlinHosts } from "./kotlin.ts";
import { eventually, startPhone } from "./running.ts";
import { WEB_VIEWS } from "./web-views.ts";

const kotlinHost = await kotlinHosts();
const { open, isLacking } = WEB_VIEWS.Chromium;

async function roomWithPlan() {
  const hub = await serve();
  const owner = await hub.room("Trip");
  await owner.write("plan.md", "# The ford\n");
  const line = await cuttableLine(hub.port);
  const link = `${line.address}#join=${(await owner.call("POST ./invitations")).code}`;
  return { hub, owner, line, link };
}

describe.skipIf(isLacking())("a room on a phone", () => {
  test.skipIf(!kotlinHost)("syncs both ways, and keeps an edit that was made offline through a restart", async () => {
    const { owner, line, link } = await roomWithPlan();
    const { bridge, device, taps, native } = await startPhone(open, kotlinHost);
    const frames: string[] = [];
    const keep = (frame: string) => frames.push(frame);
    taps.add(keep);
    const { workspace, recoveryCode } = await device.joinRoom(`Come along: ${link}`, "Ann");
    expect(recoveryCode).toMatch(/^\w+$/);
    const token = JSON.parse(frames.find((frame) => frame.includes('"secret.keep"'))).params.key;
    frames.length = 0;

    const room = bridge.engine(workspace);
    const read = async (path: string) => (await room.files.open(path)).text;
    expect(await read("plan.md")).toBe("# The ford\n");
    await owner.write("kit.txt", "map\n");
    await eventually(() => read("kit.txt")).toBe("map\n");

    line.cut();
    await room.files.save("kit.txt", "map\ngas\n", "map\n", "Add gas");
    bridge.start();
    expect(await read("kit.txt")).toBe("map\ngas\n");
    line.mend();
    native.tell("lifecycle", { state: "foreground" });
    await eventually(() => owner.read("kit.txt")).toBe("map\ngas\n");
    expect((await owner.engine("history.log", 1))[0]).toMatchObject({ author: { name: "Ann" } });
    expect(frames.filter((frame) => frame.includes(token))).toEqual([]);

    await device.deleteWorkspace(workspace);
    frames.length = 0;
    expect(await owner.read("kit.txt")).toBe("map\ngas\n");
    await owner.write("kit.txt", "stove\n");
    await new Promise((resume) => setTimeout(resume, 1000));
    expect(frames.filter((frame) => /"(http\.open|store\.write)"/.test(frame))).toEqual([]);
  });

  test("refuses half a link and a wrong token, and stays signed in", async () => {
    const { line, link } = await roomWithPlan();
    const { bridge, device } = await startPhone(open);
    await expect(device.joinRoom(link.split("=")[1], "Ann")).rejects.toMatchObject({ code: "bad-invitation" });
    const { workspace } = await device.joinRoom(link, "Ann");
    await expect(device.joinRoom(`${line.address}#token=wrong`)).rejects.toMatchObject({ code: "unknown-token" });
    await device.putWorkspace({ id: workspace, name: "Mine" });
    expect(await device.workspaces()).toMatchObject([{ name: "Mine", hub: { member: "Ann", role: "editor" } }]);
    expect(await bridge.engine(workspace).files.list("")).toMatchObject([{ name: "plan.md" }]);
  });

  test("is joined from Bothy's own screens", async () => {
    const { owner, link } = await roomWithPlan();
    const { bridge, device, view } = await startPhone(open);
    await device.showScreens("main");
    const opened = new Promise<string>((resolve) => bridge.listen(({ type }, id) => type === "opened" && resolve(id)));
    const click = (name: string | RegExp, role = "button") => view.page().getByRole(role, { name }).first().click();
    await click(/^Files$/);
    await view.page().getByTitle("Workspaces").click();
    await click("Join a room", "menuitem");
    await view
      .page()
      .getByLabel(/An invitation/)
      .fill(link);
    await click("Continue");
    await view.page().getByLabel("Your name").fill("Ann");
    await click(/^Join$/);
    await view.page().getByRole("heading", { name: "Your recovery code" }).waitFor();
    await click("Close");
    await device.showScreens(await opened);

    await click(/^Files$/);
    await view.page().getByText("Synced with the hub").waitFor();
    await click(/^Channel/);
    await view.page().getByLabel("Message to the room").fill("On my way");
    await click("Post");
    await eventually(async () => JSON.stringify(await owner.call("GET ./channel"))).toContain("On my way");
    await owner.call("POST ./channel", { id: "m1", text: "See you there" });
    await view.page().getByText("See you there").waitFor();
  });
});
