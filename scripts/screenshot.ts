// Takes the README's screenshot: the built app on its sample, with the built-in assistant and a real shell.

import type { AddressInfo } from "node:net";
import { serveApp } from "../hosts/node/app-server.ts";
import { prepareEnvironments } from "../hosts/node/environments/index.ts";
import { drive, PATIENCE_MS } from "../tests/app/drive.ts";
import { launchChromium } from "../tests/support/chromium.ts";

const server = await serveApp(await prepareEnvironments(["python"]), 0);
const browser = await launchChromium();
const context = await browser.newContext({
  viewport: { width: 1360, height: 820 },
  deviceScaleFactor: 1.5,
  locale: "en-GB",
});
context.setDefaultTimeout(PATIENCE_MS);
const app = drive(await context.newPage());
await app.page.goto(`http://127.0.0.1:${(server.address() as AddressInfo).port}/#workspace=sample`);
await app.see("Ready offline");
await app.click("Fill column Total in budget.xlsx");
await app.button("Accept all").waitFor();
for (const file of ["plan.md", "kitty.py", "budget.xlsx"]) await app.row(file).click();
await app.click("Close Welcome");
await app.click("Show or hide the terminal");
await app.shell("uname -sm && python3 --version && python3 kitty.py", /Chen[\s\S]*#\s*$/);
await app.page.screenshot({ path: "docs/app.png" });
await browser.close();
server.close().closeAllConnections();
