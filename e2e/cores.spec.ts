// The first core, which draws a link's first graph, and the whole one that takes over.
import fs from "node:fs";
import { serve } from "./lib/browser.mjs";
import { encodeProfile, serviceSamples } from "./lib/profile.mjs";
import { expect, linkOf, painted, test } from "./share-support";
import { App, copyOfSite, example, file, shop } from "./support";

const trace = file(
  "trace.json",
  JSON.stringify({
    traceEvents: [
      { name: "layout", ph: "X", ts: 0, dur: 3000, pid: 1, tid: 1 },
      { name: "measure", ph: "X", ts: 1000, dur: 1000, pid: 1, tid: 1 },
    ],
  }),
);
const wholeCore = /assets\/whole-\w+\.wasm$/;

test.use({ serviceWorkers: "block" });

/** Opens an address in a new tab, to which the whole core comes only when `release` is called. */
async function withoutWholeCore(context, url: string) {
  const page = await context.newPage();
  let release: () => void;
  const released = new Promise<void>((resolve) => {
    release = resolve;
  });
  await page.route(wholeCore, (route) => released.then(() => route.continue()));
  await page.goto(url);
  return { app: new App(page, url), release };
}

test("a link is drawn and explored before the whole core arrives, which then takes over", async ({ app, context }) => {
  await app.open(shop());
  const { app: linked, release } = await withoutWholeCore(context, await linkOf(app));
  await painted(linked);
  await linked.row("ParseFloat").click();
  await linked.page.keyboard.press("f");
  await expect(linked.total).toContainText("4 s");
  await linked.tab("Call graph");
  release();
  await expect(linked.page.getByRole("region", { name: "Call graph" })).toContainText("ParseFloat");
  await expect(linked.total).toContainText("4 s");
  await expect(linked.page.getByRole("alert")).toHaveCount(0);
  expect([await linked.marks("ready"), await linked.marks("flame")]).toEqual([1, 1]);
});

test("the start page is there when the document has been read", async ({ page, site }) => {
  await page.addInitScript(() =>
    addEventListener("DOMContentLoaded", () => {
      window.hadInput = !!document.querySelector("input[type=file]");
    }),
  );
  await page.goto(site);
  expect(await page.evaluate(() => window.hadInput)).toBe(true);
});

test("the workbench that is laid out while a profile opens is the one that is shown", async ({ app, page }) => {
  await page.evaluate(() => {
    window.workbenches = new Set();
    const note = () => window.workbenches.add(document.querySelector("#app .workbench"));
    new MutationObserver(note).observe(document.getElementById("app"), { childList: true });
  });
  await app.open(shop());
  expect(await page.evaluate(() => [...window.workbenches].filter(Boolean).length)).toBe(1);
});

/** Serves the site with a profile beside it, as cpu.pprof. */
function hostWith(profile: Buffer) {
  const folder = copyOfSite();
  fs.writeFileSync(`${folder}/cpu.pprof`, profile);
  return serve(folder);
}

test("a hosted profile is fetched once, and drawn without the whole core", async ({ context }) => {
  const host = await hostWith(shop().buffer);
  const fetched: string[] = [];
  context.on("request", (request) => request.url().endsWith("/cpu.pprof") && fetched.push(request.url()));
  const { app, release } = await withoutWholeCore(context, `${host.url}#profile=cpu.pprof`);
  await painted(app);
  await expect(app.total).toContainText("10 s");
  release();
  expect((await app.report()).audited).toBe(true);
  expect(fetched).toHaveLength(1);
  host.close();
});

test("so is one that is larger than any the first core was cut for, from a slow server", async ({ context }) => {
  const host = await hostWith(encodeProfile(serviceSamples(4000)));
  await context.route("**/cpu.pprof", (route) => setTimeout(() => route.continue(), 1000));
  const { app, release } = await withoutWholeCore(context, `${host.url}#profile=cpu.pprof`);
  await painted(app);
  await expect(app.page.getByRole("grid", { name: "Functions" })).toContainText("Method");
  const early = await app.total.textContent();
  release();
  expect((await app.report()).audited).toBe(true);
  await expect(app.total).toHaveText(early);
  host.close();
});

test("a live profiler is asked once, whatever the first core lacks", async ({ site, context }) => {
  const asked: string[] = [];
  await context.route("**/debug/pprof/*", (route) => {
    asked.push(route.request().url());
    return route.fulfill({ body: shop().buffer });
  });
  const { app, release } = await withoutWholeCore(context, `${site}#profile=debug/pprof/profile`);
  await expect(app.button("Cancel")).toBeVisible();
  release();
  await painted(app);
  expect(asked).toEqual([`${site}debug/pprof/profile`]);
});

test("while the first core has stopped, no view passes for current", async ({ app, context }) => {
  await app.open(shop());
  const { app: linked, release } = await withoutWholeCore(context, await linkOf(app));
  await painted(linked);
  await linked.page.getByRole("button", { name: /regular expression/i }).click();
  await linked.page.getByRole("searchbox").fill("Parse.*t");
  const veil = linked.page.locator("main > .veil");
  await expect(veil).toBeVisible();
  release();
  await expect(veil).toHaveCount(0);
  await expect(linked.page.getByRole("grid", { name: "Functions" }).getByRole("row")).toHaveCount(2);
});

test("a drop on the start page need not wait for the whole core, unless the first lacks its code", async ({
  site,
  context,
}) => {
  const { app, release } = await withoutWholeCore(context, site);
  await app.open(shop());
  await app.choose(trace);
  await app.until("flame", () => app.button("Cancel").click());
  await expect(app.page.getByRole("alert")).toHaveCount(0);
  await expect(app.total).toContainText("10 s");

  await app.choose(...example("cpp"));
  await app.until("flame", async () => release());
  await expect(app.trust).toContainText("render");
  expect((await app.report()).profiles.map((p) => p.name)).toEqual(["shop.pprof", "cpu.prof"]);
});

test("nothing is lost if the whole core cannot be fetched, and the next drop tries again", async ({ app, context }) => {
  await app.open(shop());
  const page = await context.newPage();
  await page.route(wholeCore, (route) => route.abort());
  await page.goto(await linkOf(app));
  const linked = new App(page, app.url);
  await expect(page.getByRole("alert")).toContainText("could not be downloaded");
  await expect(linked.total).toContainText("10 s");
  await page.unrouteAll();
  await linked.open(trace);
  await expect(linked.total).toContainText("3 ms");
  await page.goBack();
  await expect(linked.total).toContainText("10 s");
});

test("stacks that could not be checked without the whole core are checked once it comes", async ({ context }) => {
  const host = await hostWith(shop().buffer);
  await context.route(wholeCore, (route) => route.abort());
  const app = new App(await context.newPage(), host.url);
  await app.page.goto(`${host.url}#profile=cpu.pprof`);
  await expect(app.trust).toContainText("could not be checked");
  await context.unrouteAll();
  await app.tab("Call graph");
  await expect(app.page.getByRole("region", { name: "Call graph" })).toContainText("ParseFloat");
  await expect(app.trust).not.toContainText("could not be checked");
  host.close();
});

test.describe("offline", () => {
  test.use({ serviceWorkers: "allow" });

  const isHeld = (page) =>
    page.evaluate(async () => (await navigator.locks.query()).held.some((lock) => lock.name.includes("idle time")));

  test("the copy waits before the page's script has arrived", async ({ site, page }) => {
    await page.route("**/assets/chunk-*.js", (route) => route.abort());
    await page.goto(site);
    await expect.poll(() => isHeld(page)).toBe(true);
  });

  test("the copy waits for as long as the page has work", async ({ app, page }) => {
    const isHeldByPage = () => isHeld(page);
    await app.open(shop());
    await page.waitForFunction(() => navigator.serviceWorker.controller);
    await expect.poll(isHeldByPage).toBe(false);
    await linkOf(app);
    expect(await isHeldByPage()).toBe(true);
    await expect.poll(isHeldByPage).toBe(false);
  });

  test("the copy has both cores", async ({ app, page, context }) => {
    await app.open(shop());
    const link = await linkOf(app);
    await page.waitForFunction(() => navigator.serviceWorker.controller);
    await context.setOffline(true);
    const other = new App(await context.newPage(), app.url);
    await other.page.goto(link);
    await painted(other);
    await other.open(trace);
    await expect(other.total).toContainText("3 ms");
  });
});
