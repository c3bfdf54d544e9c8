// Changing what is open: adding, removing, replacing, and going back.
import { expect, linkOf, painted, test } from "./share-support";
import { type App, example, file, shop } from "./support";

const [profile, rightBuild] = example("cpp");
const wrongBuild = example("wrong-binary")[1];
const checks = (app: App) => app.page.getByRole("region", { name: "Checks" });
const names = async (app: App) => (await app.report()).files.map((f) => f.name);

test("the right build turns the bar green, and removing it turns it red again", async ({ app, page }) => {
  await app.open(profile);
  await app.open(wrongBuild);
  await expect(app.trust).toHaveClass(/bad/);
  await app.open(file("right", rightBuild.buffer));
  await expect(app.trust).toHaveClass(/good/);
  await expect(checks(app)).toContainText("Another file was accepted in its place");
  await expect(page.getByRole("tab", { name: "Checks" })).toHaveText("Checks");

  await app.button("cpu.prof").click();
  await app.until("flame", () => page.getByRole("dialog").getByRole("button", { name: "Remove right" }).dblclick());
  await expect(app.trust).toHaveClass(/bad/);
  expect(await names(app)).toEqual(["cpu.prof", "render.gz"]);
  await app.button("Close cpu.prof").click();
  await app.button("Remove render.gz").click();
  await expect(page.getByRole("region", { name: "Waiting files" })).toBeHidden();
  expect(await names(app)).toEqual([]);
});

test("an example's binary is no alarm and no evidence under the user's own profile", async ({ app }) => {
  await app.until("flame", () => app.button(/^A Go program/).dblclick());
  expect(await names(app)).toEqual(["before.pprof", "logs.gz"]);
  await app.open(profile);
  await expect(app.trust).toContainText("No call was checked: no binary was accepted");
  await expect(app.trust).not.toHaveClass(/bad|good/);
  await app.until("flame", () => app.button("Replace").click());
  await app.open(rightBuild);
  await expect(app.trust).toHaveClass(/good/);
});

test("a double click on Use it anyway overrides once, and raises no finding", async ({ app, page }) => {
  await app.open(profile, wrongBuild);
  await app.until("flame", () => app.button("Use it anyway").dblclick({ delay: 300 }));
  const { files, findings } = await app.report();
  expect([files[1].overridden, findings.filter((f) => f.severity !== "info")]).toEqual([true, []]);
  await expect(page.getByRole("tab", { name: "Checks" })).toHaveText("Checks1");
});

test("merging a folder names the profile that was left out", async ({ app, page }) => {
  const cut = file("runs/b.pprof", shop().buffer.subarray(0, 200));
  await app.until("flame", () => app.drop(shop("runs/a.pprof"), cut, shop("runs/c.pprof")));
  await expect(page.getByRole("alert")).toContainText("Left out runs/b.pprof");
  await app.button("Merge").click();
  await expect(app.trust).toContainText("Left out, since it cannot be read: b.pprof");
});

test("Back and Forward go between a pasted link and the files that were open", async ({ app, page, visit }) => {
  const sender = await visit(app.url);
  await sender.open(shop("theirs.pprof", 100));
  await sender.button("Inverted").click();
  const link = await linkOf(sender);

  await app.open(profile, rightBuild);
  await page.getByRole("searchbox").fill("trace");
  await expect.poll(() => app.view()).toEqual({ search: "trace" });
  await app.until("flame", () => page.goto(link));
  for (const reload of [false, true]) {
    expect(await names(app)).toEqual(["theirs.pprof"]);
    await expect(app.button("Inverted")).toHaveAttribute("aria-pressed", "true");
    if (reload) await page.reload().then(() => painted(app));
    await app.until("flame", () => page.goBack());
    expect(await names(app)).toEqual(["cpu.prof", "render.gz"]);
    await expect(page.getByRole("searchbox")).toHaveValue("trace");
    expect(page.url()).not.toContain("data=");
    await app.until("flame", () => page.goForward());
  }
});

test("the logo leads to the start page, and Back undoes that", async ({ app, page }) => {
  await page.getByLabel("Keep them").uncheck();
  await app.open(profile, rightBuild);
  await app.button("trueflame").click();
  await expect(app.button("Choose files")).toBeVisible();
  expect(await names(app)).toEqual([]);
  await app.until("flame", () => page.goBack());
  await expect(app.trust).toContainText("render.gz verified");
});

test("a double click on Open URL fetches once", async ({ app, page, listen }) => {
  let requests = 0;
  const origin = await listen((_, response) => {
    requests++;
    response.writeHead(200, { "access-control-allow-origin": "*" }).end(shop().buffer);
  });
  await page.getByLabel("Address of a profile").fill(`${origin}/shop.pprof`);
  await app.until("flame", () => app.button("Open URL").dblclick());
  expect([await names(app), requests]).toEqual([["shop.pprof"], 1]);
});

test.describe("when the core cannot be downloaded", () => {
  test.use({ serviceWorkers: "block" });
  test("a drop gives the reason, and opens once a retry works", async ({ app, page }) => {
    await page.route("**/*.wasm", (route) => route.fulfill({ status: 503 }));
    await page.reload();
    await app.button("Dismiss").click();
    await app.until("error", () => app.choose(shop()));
    await expect(page.getByRole("alert")).toContainText(/could not start: .*the site answered 503/);
    await app.until("error", () => app.button("Try again").click());
    await page.unroute("**/*.wasm");
    await app.until("flame", () => app.button("Try again").click());
    expect(await names(app)).toEqual(["shop.pprof"]);
    await expect(page.getByRole("alert")).toBeHidden();
  });
});
