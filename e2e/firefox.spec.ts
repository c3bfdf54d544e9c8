// Playwright drives only its own build of Firefox, so the system's is driven over WebDriver BiDi or Marionette.
import fs from "node:fs";
import path from "node:path";
import puppeteer from "puppeteer-core";
import { firefoxPath, serve } from "./lib/browser.mjs";
import { launchFirefox } from "./lib/marionette.mjs";
import { copyOfSite, expect, test } from "./support";

const launch = () => puppeteer.launch({ browser: "firefox", executablePath: firefoxPath(), timeout: 120_000 });

test("the main job works in Firefox", async ({ site }) => {
  const browser = await launch();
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

test("in Firefox the first core alone draws a hosted profile and a link, as the whole one does", async ({ site }) => {
  const folder = copyOfSite();
  for (const name of fs.readdirSync(`${folder}/assets`))
    if (name.startsWith("whole-")) fs.rmSync(`${folder}/assets/${name}`);
  const [browser, withoutWholeCore] = await Promise.all([launch(), serve(folder)]);
  const visit = async (url: string) => {
    const page = await browser.newPage();
    await page.setViewport({ width: 1280, height: 800 });
    await page.goto(url);
    await page.waitForFunction(() => performance.getEntriesByName("trueflame:flame").length);
    const name = await page.waitForSelector("[role=row] ::-p-text(runtime.)");
    const row = await name.evaluate((cell) => cell.closest("[role=row]").textContent);
    return { page, row: row.replace(/ \S*$/, "") }; // without the file, which a link leaves out
  };
  try {
    const hosted = "#profile=examples/logs/before.pprof";
    const whole = await visit(`${site}${hosted}&binary=examples/logs/logs.gz`);
    const { hash } = new URL(await whole.page.evaluate(() => window.trueflame.link()));
    for (const fragment of [hosted, hash]) expect((await visit(withoutWholeCore.url + fragment)).row).toBe(whole.row);
  } finally {
    await browser.close();
    withoutWholeCore.close();
  }
});

/** With the browser's privileges, makes the entry that Firefox gives a page for a folder dragged from the desktop. */
const makeEntry = `
  const folder = Components.classes["@mozilla.org/file/local;1"].createInstance(Components.interfaces.nsIFile);
  folder.initWithPath(arguments[0]);
  const dataTransfer = new window.DataTransfer();
  dataTransfer.mozSetDataAt("application/x-moz-file", folder, 0);
  window.wrappedJSObject.draggedEntry = dataTransfer.items[0].webkitGetAsEntry();`;

/** A page may not read a privileged DataTransfer, so the event carries a plain object around the real entry. */
const dropEntry = `dispatchEvent(Object.assign(new Event("drop"), {
  dataTransfer: { types: ["Files"], items: [{ webkitGetAsEntry: () => draggedEntry }] },
}))`;

test("in Firefox a dropped folder opens, and comes back after a reload", async ({ site }) => {
  // A real drag gives the page's process access to the folder. These do that for a made-up one.
  const preferences = { "dom.filesystem.pathcheck.disabled": true, "security.sandbox.content.level": 0 };
  const { send, close } = await launchFirefox(firefoxPath(), test.info().outputPath("profile"), preferences);
  const evaluate = (expression: string) =>
    send("WebDriver:ExecuteScript", { script: `return ${expression}`, args: [] });
  const verdicts = async () => {
    await expect.poll(() => evaluate(`performance.getEntriesByName("trueflame:flame").length`)).toBe(1);
    return (await evaluate("trueflame.report()")).files.map((f) => `${f.name} ${f.verdict ?? f.kind}`).sort();
  };
  const expected = ["render/cpu.prof profile", "render/later/render.gz mismatch", "render/render.gz verified"];
  try {
    await send("WebDriver:Navigate", { url: site });
    const args = [path.resolve("static/examples/render")];
    await send("WebDriver:ExecuteScript", { script: makeEntry, args, sandbox: "system" });
    await evaluate(dropEntry);
    expect(await verdicts()).toEqual(expected);

    const storedFiles = `new Promise((resolve) => {
      indexedDB.open("trueflame").onsuccess = ({ target }) => {
        target.result.transaction("steps").objectStore("steps").count().onsuccess = (e) => resolve(e.target.result);
      };
    })`;
    await expect.poll(() => evaluate(storedFiles)).toBe(3);
    await send("WebDriver:Refresh");
    expect(await verdicts()).toEqual(expected);
    expect(await evaluate(`document.querySelector("[aria-label=Trust]").className`)).toContain("good");
  } finally {
    await close();
  }
});
