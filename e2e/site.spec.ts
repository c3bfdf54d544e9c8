import fs from "node:fs";
import { serve } from "./lib/browser.mjs";
import { expect, exported, test } from "./share-support";
import { type App, copyOfSite } from "./support";

const controlled = (app: App) =>
  expect.poll(() => app.page.evaluate(() => !!navigator.serviceWorker.controller)).toBe(true);

test("the site works offline after one visit, and an update takes over", async ({ visit }) => {
  const folder = copyOfSite();
  const host = await serve(folder);
  const app = await visit(host.url);
  await controlled(app);

  // The next release renames its script and has another stamp, as a real one would.
  const script = /assets\/chunk-\w+\.js/.exec(fs.readFileSync(`${folder}/index.html`, "utf8"))[0];
  fs.writeFileSync(
    `${folder}/assets/main-next.js`,
    `document.documentElement.dataset.release="next";import "../${script}";`,
  );
  const edit = (name, from, to) =>
    fs.writeFileSync(`${folder}/${name}`, fs.readFileSync(`${folder}/${name}`, "utf8").replace(from, to));
  edit("index.html", script, "assets/main-next.js");
  edit("sw.js", "files:[", 'files:["assets/main-next.js",');
  edit("sw.js", 'stamp:"', 'stamp:"next');
  await expect(async () => {
    await app.page.reload();
    expect(await app.page.locator("html").getAttribute("data-release")).toBe("next");
  }).toPass();
  await app.page.evaluate(async () => (await navigator.serviceWorker.ready).update());
  await expect.poll(() => app.page.evaluate(async () => !!(await navigator.serviceWorker.ready).waiting)).toBe(true);

  host.close();
  await expect(async () => {
    await app.page.goto("about:blank");
    await app.page.waitForTimeout(500); // the new worker takes over only while no tab uses the old one
    await app.page.goto(host.url);
    expect(await app.page.evaluate(() => caches.keys())).toEqual([expect.stringContaining(" next")]);
  }).toPass();
  await expect(app.page.locator("html")).toHaveAttribute("data-release", "next");
  await app.until("flame", () => app.button(/^A C\+\+ program/).click());
  expect(await exported(app, "html")).toContain("trueflame-data");
});

test("the policy lets no injected script run", async ({ app, page }) => {
  const blocked = await page.evaluate(
    () =>
      new Promise((resolve) => {
        addEventListener("securitypolicyviolation", (event) => resolve(event.effectiveDirective));
        document.head.append(Object.assign(document.createElement("script"), { text: "window.ran = true" }));
      }),
  );
  expect([blocked, await app.page.evaluate(() => window.ran)]).toEqual(["script-src-elem", undefined]);
});
