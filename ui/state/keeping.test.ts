import { expect, test } from "vitest";
import { loadPage } from "./testing/page";

const storedFiles = async (page) => (await page.load(page.session.value.id))?.files.map((file) => file.name);

test("a reload brings back what was open, and a removed file is not kept", async () => {
  const page = await loadPage();
  await page.drop("a.pprof", "wrong", "right");
  await expect.poll(() => storedFiles(page)).toHaveLength(3);
  await page.remove({ files: [page.files.value[1].id] });
  await expect.poll(() => storedFiles(page)).toEqual(["a.pprof", "right"]);
  const reloaded = await loadPage();
  await reloaded.expectOpen("a.pprof", "right");
});

test("a file that is too large to keep is all that a reload loses", async () => {
  const page = await loadPage();
  await page.drop("a.pprof");
  await page.openFiles([{ name: "huge", blob: { size: page.maxBytes } }]);
  await expect.poll(() => page.recent.value?.[0].binaries).toEqual(["huge"]);
  const reloaded = await loadPage();
  await reloaded.expectOpen("a.pprof");
  expect(reloaded.messages()).toEqual(["huge is lost"]);
});

test("a recent entry replaces what is open, with its own view", async () => {
  const page = await loadPage();
  await page.drop("before.pprof", "after.pprof");
  await expect.poll(() => page.upToDate.value).toBe(true); // a session is kept once its graph is painted
  page.setView({ profiles: [1], base: [0] });
  const { id } = page.session.value;
  await page.goToStart();
  await page.drop("waiting");
  await expect.poll(async () => (await page.load(id))?.record.view.base, { timeout: 10_000 }).toEqual([0]);
  await Promise.all([page.openRecent(id), page.openRecent(id)]);
  expect([page.names(), page.view.value]).toEqual([["before.pprof", "after.pprof"], { profiles: [1], base: [0] }]);
});

test("nothing is kept against the user's wish", async () => {
  const page = await loadPage();
  await page.drop("a.pprof");
  await expect.poll(() => page.recent.value).toHaveLength(1);
  page.setKeeping(false);
  await page.drop("app");
  await expect.poll(() => page.recent.value).toEqual([]);
  expect((await loadPage()).keeping.value).toBe(false);
});
