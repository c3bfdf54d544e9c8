// Playwright drives only its own build of Firefox, so the system's is driven over WebDriver BiDi.
import path from "node:path";
import puppeteer from "puppeteer-core";
import { which } from "./lib/browser.mjs";
import { expect, test } from "./support";

test("the main job works in Firefox", async ({ site }) => {
  const browser = await puppeteer.launch({
    browser: "firefox",
    executablePath: process.env.FIREFOX ?? which("firefox-esr"),
    timeout: 120_000,
  });
  try {
    const page = await browser.newPage();
    page.setDefaultTimeout(120_000);
    await page.setViewport({ width: 1280, height: 800 });
    await page.goto(site);
    const input = await page.waitForSelector("input[type=file]");
    await input.uploadFile(...["cpu.prof", "render.gz"].map((name) => path.resolve("static/examples/render", name)));
    await page.waitForFunction(() => performance.getEntriesByName("trueflame:flame").length);

    const { files } = await page.evaluate(() => window.trueflame.report());
    expect(files[1].verdict).toBe("verified");
    const { rows } = await page.evaluate(() => window.trueflame.top(1));
    expect(rows[0].name).toMatch(/^render::/);
    const canvas = await page.$("canvas[data-flame]");
    const colours = await canvas.evaluate(
      (c) => new Set(new Uint32Array(c.getContext("2d").getImageData(0, 0, c.width, c.height).data.buffer)).size,
    );
    expect(colours).toBeGreaterThan(20);

    await canvas.click({ offset: { x: 100, y: 30 } });
    const heading = await page.waitForSelector(".details-head h2");
    expect(await heading.evaluate((h) => h.textContent)).toBe("_start");
    await page.screenshot({ path: test.info().outputPath("firefox.png") });
  } finally {
    await browser.close();
  }
});
