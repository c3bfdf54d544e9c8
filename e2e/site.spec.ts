import fs from "node:fs";
import { serve } from "./lib/browser.mjs";
import { expect, exported, painted, test } from "./share-support";
import { type App, example, shop } from "./support";

/** The number of records in one store of the page's database. */
const stored = (app: App, store: string) =>
  app.page.evaluate(async (name) => {
    const done = (request) =>
      new Promise((resolve) => request.addEventListener("success", () => resolve(request.result)));
    const database = await done(indexedDB.open("trueflame"));
    return done(database.transaction(name).objectStore(name).count());
  }, store);

const controlled = (app: App) =>
  expect.poll(() => app.page.evaluate(() => !!navigator.serviceWorker.controller)).toBe(true);

test("a reload brings back the files, an override and the view", async ({ app, page }) => {
  await app.open(...example("wrong-binary"));
  await app.until("flame", () => app.button("Use it anyway").click());
  await app.button("Inverted").click();
  const before = await exported(app, "folded");
  await expect.poll(() => stored(app, "steps")).toBe(2);
  await page.reload();
  await painted(app);
  await expect(app.trust).toContainText("is used despite a mismatch");
  await expect(app.button("Inverted")).toHaveAttribute("aria-pressed", "true");
  expect(await exported(app, "folded")).toBe(before);
});

test("recent profiles can be opened again, and forgotten", async ({ app, page }) => {
  const recent = page.getByRole("region", { name: "Recent profiles" });
  const closeAll = async () => {
    await app.button("More").click();
    await page.getByRole("menuitem", { name: "Close all" }).click();
  };
  for (const [i, name] of ["first.pprof", "second.pprof"].entries()) {
    await app.open(shop(name, 100 * i));
    await expect.poll(() => stored(app, "sessions")).toBe(i + 1);
    await closeAll();
    await expect(recent.getByRole("listitem").first()).toContainText(name);
  }
  await app.button(/^first\.pprof/).click();
  await expect(app.total).toContainText("6 s");
  await closeAll();
  await app.button("Forget first.pprof").click();
  await expect(recent.getByRole("listitem")).toHaveCount(1);
  expect(await stored(app, "steps")).toBe(1);

  await recent.getByLabel("Keep them").uncheck();
  await expect(recent.getByRole("listitem")).toHaveCount(0);
  await app.open(shop());
  await app.report();
  expect(await stored(app, "steps")).toBe(0);
  await page.reload();
  await expect(recent.getByLabel("Keep them")).not.toBeChecked();
});

// Browsers hold records like these. If this fails, fix the code, not the records.
test("a session stored in format 1 opens", async ({ app, page }) => {
  await expect.poll(() => page.evaluate(async () => (await indexedDB.databases()).length)).toBe(1);
  const files = example("wrong-binary").map(({ name, buffer }) => ({ name, bytes: [...buffer] }));
  const data = fs.readFileSync("core/link/testdata/v1/awkward.link", "utf8").split("data=")[1];
  await page.evaluate(
    async ([files, data]) => {
      const steps = [
        {
          op: "open",
          args: {},
          files: files.map(({ name, bytes }) => ({ name, blob: new Blob([new Uint8Array(bytes)]) })),
        },
        { op: "override", args: { file: 1, use: true }, files: [] },
        { op: "applyNames", args: { profiles: [0], names: { 4096: "unused" } }, files: [] },
        { op: "openLink", args: { version: "1", data }, files: [] },
        { op: "close", args: { profiles: [1] }, files: [] },
      ];
      const request = indexedDB.open("trueflame");
      await new Promise((opened) => request.addEventListener("success", opened));
      const transaction = request.result.transaction(["sessions", "steps"], "readwrite");
      for (const [i, step] of steps.entries()) transaction.objectStore("steps").put(step, `s${i}`);
      const session = {
        time: 1,
        binaries: [],
        bytes: 1,
        view: { search: "light" },
        steps: steps.map((_, i) => `s${i}`),
      };
      transaction.objectStore("sessions").put({ ...session, format: 1, id: "old", profiles: ["old.prof"] });
      transaction.objectStore("sessions").put({ ...session, format: 99, id: "later", profiles: ["later.prof"] });
      await new Promise((done) => transaction.addEventListener("complete", done));
    },
    [files, data] as const,
  );
  await page.reload();
  await expect(page.getByRole("region", { name: "Recent profiles" }).getByRole("listitem")).toHaveCount(1);
  await app.until("flame", () => app.button(/^old\.prof/).click());
  await expect(app.trust).toContainText("is used despite a mismatch");
  await expect(page.getByRole("searchbox")).toHaveValue("light");
  expect((await app.report()).profiles).toHaveLength(1);
});

test("the site works offline after one visit, and an update takes over", async ({ visit }) => {
  const folder = test.info().outputPath("site");
  fs.cpSync("dist/site", folder, { recursive: true, filter: (name) => name !== "dist/site/v" });
  const host = await serve(folder);
  const app = await visit(host.url);
  await controlled(app);

  // The next release renames its script and has another stamp, as a real one would.
  const script = /assets\/main-\w+\.js/.exec(fs.readFileSync(`${folder}/index.html`, "utf8"))[0];
  fs.writeFileSync(
    `${folder}/assets/main-next.js`,
    `document.documentElement.dataset.release="next";${fs.readFileSync(`${folder}/${script}`)}`,
  );
  for (const name of ["index.html", "sw.js"]) {
    const text = fs.readFileSync(`${folder}/${name}`, "utf8");
    fs.writeFileSync(
      `${folder}/${name}`,
      text.replaceAll(script, "assets/main-next.js").replace(/stamp:"/, 'stamp:"next'),
    );
  }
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
