import { expect, test } from "vitest";
import { loadPage } from "./testing/page";

const paste = (data: string, view = "{}") => {
  location.hash = `${new URLSearchParams({ v: "1", view, data })}`;
};

test("Back from a pasted link brings back the files and their own view", async () => {
  const page = await loadPage();
  await page.drop("mine.pprof", "app");
  page.updateView({ search: "parse" });
  paste("theirs", '{"inverted":true}');
  await page.expectOpen("theirs.pprof");
  expect(page.view.value).toEqual({ inverted: true });
  history.back();
  await page.expectOpen("mine.pprof", "app");
  expect(page.view.value).toEqual({ search: "parse" });
  history.forward();
  await page.expectOpen("theirs.pprof");
  expect(location.hash).toContain("data=theirs");
});

test("a broken link takes nothing away, and does not stay in the address", async () => {
  const page = await loadPage();
  await page.drop("mine.pprof");
  page.updateView({ inverted: true });
  const address = location.href;
  paste("broken");
  await expect.poll(page.messages).toEqual(["this link is cut"]);
  expect([page.names(), page.view.value, location.href]).toEqual([["mine.pprof"], { inverted: true }, address]);
});

test("the address stops naming a link once more is open, also in earlier steps", async () => {
  history.replaceState(null, "", "#v=1&data=theirs");
  const page = await loadPage();
  await page.expectOpen("theirs.pprof");
  page.updateView({ inverted: true });
  expect(location.hash).toContain("data=theirs");
  await page.drop("app");
  expect(location.hash).not.toContain("data=");
  history.back();
  await expect.poll(() => page.view.value).toEqual({});
  expect([page.names(), location.hash]).toEqual([["theirs.pprof", "app"], ""]);
});

test("of two quick steps through the history, the last wins", async () => {
  const page = await loadPage();
  await page.drop("mine.pprof");
  for (const link of ["first", "second"]) {
    paste(link);
    await page.expectOpen(`${link}.pprof`);
  }
  let release: () => void;
  page.workers.gate = new Promise((resolve) => {
    release = resolve;
  });
  history.back();
  await expect.poll(() => location.hash).toContain("first");
  history.back();
  await expect.poll(() => location.hash).toBe("");
  release();
  await page.expectOpen("mine.pprof");
  expect(history.state.session).toBe(page.session.value.id);
});

test("Back undoes the logo, and the closing of the last profile", async () => {
  const page = await loadPage();
  await page.drop("mine.pprof", "app");
  await page.goToStart();
  expect(page.names()).toEqual([]);
  history.back();
  await page.expectOpen("mine.pprof", "app");
  await page.remove({ profiles: [0] });
  expect(page.names()).toEqual(["app"]);
  history.back();
  await page.expectOpen("mine.pprof", "app");
});

test("a view without its profile is explained", async () => {
  history.replaceState(null, "", "#v=1&view=%7B%7D");
  const page = await loadPage();
  await expect.poll(page.messages).toEqual([expect.stringContaining("holds a view but no profile")]);
});
