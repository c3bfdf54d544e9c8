import { expect, test } from "vitest";
import { loadPage } from "./testing/page";

function holdRequests(page): () => void {
  let release: () => void;
  page.workers.gate = new Promise((resolve) => {
    release = resolve;
  });
  return release;
}

test("a new worker gets the description and the files, and no history", async () => {
  const page = await loadPage();
  await page.drop("a.pprof", "wrong");
  await page.remove({ files: [page.files.value[1].id] });
  await page.drop("right");
  expect(page.snapshot.value.files.map((file) => file.name)).toEqual(["a.pprof", "right"]);

  page.workers.all[0].die();
  await page.drop("later");
  const changes = page.workers.all[1].requests
    .map((request) => request.op)
    .filter((op) => /open|restore|remove/.test(op));
  expect(changes).toEqual(["restore", "open"]);
  expect(page.names()).toEqual(["a.pprof", "right", "later"]);
});

test("a cancelled change leaves no trace, and the next one runs", async () => {
  const page = await loadPage();
  await page.drop("a.pprof");
  const release = holdRequests(page);
  const drops = [page.drop("huge.pprof"), page.drop("app")];
  await expect.poll(() => page.activity.value?.label).toBe("Opening huge.pprof");
  page.activity.value.cancel();
  release();
  await Promise.all(drops);
  expect([page.names(), page.messages(), page.workers.all.length]).toEqual([["a.pprof", "app"], [], 1]);
});

test("files that are dropped in quick succession are for the profile that came just before", async () => {
  const page = await loadPage();
  await Promise.all([page.drop("a.pprof"), page.drop("b.pprof"), page.drop("app")]);
  const opens = page.workers.all[0].requests.filter((request) => request.op === "open");
  expect(opens.map((request) => request.args.inView)).toEqual([[], [0], [1]]);
});

test("every drop that met no core can be tried again", async () => {
  const page = await loadPage({ failToStart: true });
  await page.drop("a.pprof");
  await page.drop("app");
  expect(page.messages()).toEqual(["no core"]);
  page.workers.failToStart = false;
  page.tryAgain();
  await page.expectOpen("a.pprof", "app");
});

test("an action of the start page runs once, however often it is asked for meanwhile", async () => {
  const page = await loadPage();
  const example = () => page.startOnce(() => page.drop("example.pprof"));
  await Promise.all([example(), example()]);
  expect(page.names()).toEqual(["example.pprof"]);
});

test("the checks of one profile are never shown for another", async () => {
  const page = await loadPage();
  await page.drop("a.pprof", "b.pprof");
  await expect.poll(() => page.checks.value).toEqual({ about: ["a.pprof"] });
  const release = holdRequests(page);
  page.setView({ profiles: [1], base: [0] });
  expect(page.checks.value).toBeUndefined();
  release();
  await expect.poll(() => page.checks.value).toEqual({ about: ["b.pprof", "a.pprof"] });
});

test("closing a profile takes it out of the view and the offer", async () => {
  const page = await loadPage();
  await page.drop("a.pprof", "b.pprof", "c.pprof");
  page.setView({ profiles: [2], base: [1] });
  await page.remove({ profiles: [1] });
  expect([page.view.value, page.offer.value]).toEqual([{ profiles: [2] }, null]);
});

test("a base is shown by itself once the other side is closed", async () => {
  const page = await loadPage();
  await page.drop("a.pprof", "b.pprof");
  page.setView({ profiles: [1], base: [0] });
  await page.remove({ profiles: [1] });
  expect(page.view.value).toEqual({ profiles: [0] });
});
