import { describe, expect, test } from "vitest";
import { call, edit } from "../agent/agent.ts";
import { lacksChromium } from "../support/chromium.ts";
import { mockModel } from "../support/mock-model.ts";
import { faultsOf } from "./faults.ts";
import { eventually, openApp, PHONE, SLOWLY } from "./page.ts";
import { BROKEN, MENDED } from "./samples.ts";

describe.skipIf(lacksChromium())("the app for everyone", SLOWLY, () => {
  test.for([
    ["a laptop, light", { colorScheme: "light" }],
    ["a phone, dark", { ...PHONE, colorScheme: "dark" }],
  ] as const)("no screen has a serious axe finding on %s", async ([, options]) => {
    const model = await mockModel([
      {
        reasoning: "Hmm.",
        text: "| a |\n|---|\n| $x$ |\n\n- [x] one\n\n```py\nimport a # b\n```",
        ...edit("kitty.py", BROKEN, MENDED),
      },
      call("read_cells", { path: "budget.xlsx", range: "D2" }),
      call("write_cells", { path: "budget.xlsx", cells: [{ cell: "D2", value: 80 }], evidence: "The ticket" }),
      call("ask_person", { question: "Is that all?", options: ["Yes"] }),
    ]);
    const app = await openApp(options);
    const faults: string[] = [];
    const check = async (screen: string, ready: string | RegExp) => {
      await app.see(ready);
      faults.push(...(await faultsOf(app)).map((fault) => `${screen}: ${fault}`));
    };
    await check("welcome", "kitty.py");
    await app.command("Go to the file tree");
    await app.row("kitty.py").click({ button: "right" });
    await check("menu", "Rename or move");
    await app.choose("Rename or move");
    await check("dialog", "Change the folder");
    await app.click("Cancel");
    await app.open("kitty.py");
    await check("editor", "def split");
    await app.page.keyboard.press("ControlOrMeta+K");
    await check("palette", "Go to a file");
    await app.page.keyboard.press("Escape");
    await app.command("New conversation");
    await app.addModel(model.baseUrl);
    await app.send("Mend it");
    await check("chat", "Accept all");
    await app.command("Show or hide the terminal");
    await check("terminal", "Ended with status");
    const screens = {
      "budget.xlsx": "Train to Corrour",
      "plan.md": "The stepping stones",
      "Open Inbox": "Proposals to review",
      "Open History": "Start from the sample",
      "Open Search": "Type to find",
      "Open Trash": "The trash is empty",
      "Settings: General": "Appearance",
      "Settings: Models": "Providers and keys",
      "Settings: Permissions": "Asks first",
      "Settings: Environments": "does not offer",
      "Settings: Mirrors": "Debian packages",
      "Settings: Storage": "Installed by commands",
      "Settings: Status": "Its receipts",
    };
    for (const [command, ready] of Object.entries(screens)) {
      await app.command(command);
      await check(command, ready);
    }
    await app.page.evaluate("localStorage.removeItem('bothy/workspace')");
    await app.page.goto(app.address);
    await check("landing", "Try the sample");
    expect(faults).toEqual([]);
  });

  test("the keyboard alone opens, edits, saves, asks and accepts", async () => {
    const app = await openApp();
    const { keyboard } = app.page;
    const focused = () =>
      app.page.evaluate(() => document.activeElement?.ariaLabel ?? document.activeElement?.textContent);
    await app.row("kitty.py").waitFor();
    await keyboard.press("ControlOrMeta+Shift+E");
    await eventually(focused).toBe("Files");
    await keyboard.type("kit\n");
    await eventually(focused).toBe("kitty.py");
    await keyboard.insertText("# Corrour\n");
    await keyboard.press("ControlOrMeta+S");
    await app.button("Save").waitFor({ state: "detached" });

    await keyboard.press("ControlOrMeta+P");
    await eventually(focused).toBe("Go to a file");
    await keyboard.type("tkit\n");
    await eventually(focused).toBe("test_kitty.py");
    await keyboard.press("F6");
    await eventually(focused).toBe("Message");
    await keyboard.type('Replace "Corrour" with "Rannoch" in *.py\n');
    await app.button("Accept all").waitFor();
    for (const name of ["Reject", "Accept all"]) {
      await keyboard.press("Shift+Tab");
      expect(await focused()).toBe(name);
    }
    await keyboard.press("Enter");
    await app.see("Accepted.");
    await keyboard.press("ControlOrMeta+Alt+W");
    await eventually(() => app.textOf("kitty.py")).toMatch(/^# Rannoch/);
  });
});
