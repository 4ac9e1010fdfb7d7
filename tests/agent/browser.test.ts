import sharp from "sharp";
import { expect, onTestFinished, test } from "vitest";
import { lacksChromium } from "../support/chromium.ts";
import { serveModule } from "../support/module-page.ts";

test.skipIf(lacksChromium())(
  "in Chromium a photo is scaled down, a search can be stopped, and fetch_url says why it cannot work",
  async () => {
    const site = await serveModule(new URL("./in-browser.ts", import.meta.url));
    onTestFinished(() => site.close());
    const page = await site.open();
    const runOnce = (...args: unknown[]) => page.evaluate((given) => loaded.runOnce(...given), args);
    const photo = await sharp({ create: { width: 4000, height: 2000, channels: 3, background: "teal" } })
      .withMetadata({ orientation: 6 })
      .withExifMerge({ IFD0: { Artist: "Marker" } })
      .jpeg()
      .toBuffer();

    const { result, sent } = await runOnce("search", { pattern: "a!" }, [...photo]);
    expect(result).toMatch(/^f:1:a+!$/);
    expect(await sharp(Buffer.from(sent)).metadata()).toMatchObject({ format: "jpeg", width: 784, height: 1568 });
    expect([photo, Buffer.from(sent)].map((bytes) => bytes.includes("Marker"))).toEqual([true, false]);
    expect(await runOnce("search", { pattern: "^(a+)+$" }, undefined, 3000)).toMatchObject({
      outcome: "stopped",
      result: expect.any(String),
    });
    expect((await runOnce("fetch_url", { url: "https://docs.example/" })).result).toContain("relay");
  },
);
