// The source panel's colours and callees, and a panel that fills the window.
import AxeBuilder from "@axe-core/playwright";
import { encodeProfile } from "./lib/profile.mjs";
import { type App, example, expect, file, shop, test } from "./support";

const current = (app: App, grid = "Source") => app.rows(grid).and(app.page.getByRole("row", { selected: true }));
const callees = (app: App) => app.rows("Callees of the line");

const text = `package main

func work() {
	n := parse(read()) /* <img src=x onerror=alert(1)>
	return, in a comment */
	store(n, "a string", 42, len(n))
}
`;

const profile = file(
  "cpu.pprof",
  encodeProfile([
    ["main.work@main.go:4 lib.parse@lib.go:10", 50],
    ["main.work@main.go:4>lib.read@lib.go:20", 20],
    ["main.work@main.go:4", 10],
    ["main.work@main.go:6 lib.store@lib.go:30 main.work@main.go:4", 5],
    ["main.work@main.go:6 lib.store@lib.go:31", 15],
  ]),
);

async function openWork(app: App, ...sources: ReturnType<typeof file>[]): Promise<void> {
  await app.open(profile, ...sources);
  await app.row("main.work").click();
  await app.page.keyboard.press("s");
}

for (const grid of ["Source", "Hot lines"]) {
  test(`a line of ${grid} leads to its callees, and Back returns to it`, async ({ app, page }) => {
    await openWork(app, ...(grid === "Source" ? [file("main.go", text)] : []));
    await expect(current(app, grid)).toContainText("850 ms");
    await expect(callees(app)).toHaveText([/^500 ms.*lib.parse/, /^200 ms.*lib.read inlined/, /^150 ms.*itself/]);
    await page.keyboard.press("2");
    await expect(current(app, "Hot lines")).toContainText("lib.go:20");
    await expect(page.getByRole("grid", { name: "Hot lines" })).toBeFocused();
    await page.goBack();

    const storing = /store|main.go:6/;
    await app.rows(grid).filter({ hasText: storing }).click();
    await app.button("lib.store").click();
    await app.rows("Hot lines").filter({ hasText: "lib.go:30" }).click();
    for (const key of ["Tab", "ArrowDown", "Enter"]) await page.keyboard.press(key);
    await expect(current(app, grid)).toContainText("850 ms");
    await page.goBack();
    await expect(current(app, "Hot lines")).toContainText("lib.go:30");
    await page.goBack();
    await expect(current(app, grid)).toContainText(storing);
  });
}

for (const colorScheme of ["light", "dark"] as const) {
  test(`source is coloured on demand, as readable text, in the ${colorScheme} theme`, async ({ app, page }) => {
    await page.emulateMedia({ colorScheme });
    await openWork(app, file("main.go", text));
    const coloured = page.locator(".code-text > span");
    await expect(coloured).toHaveText([
      "package",
      "func",
      "/* <img src=x onerror=alert(1)>",
      "return, in a comment */",
      '"a string"',
      "42",
      "len",
    ]);
    await app.rows("Source").nth(5).click();
    await app.rows("Source").nth(4).hover();
    expect((await new AxeBuilder({ page }).analyze()).violations).toEqual([]);
    const fetched = await page.evaluate(() => performance.getEntriesByType("resource").map((entry) => entry.name));
    expect(fetched.join().match(/(?<=assets\/)(go|clike|python|rust)(?=-)/g)).toEqual(["go"]);
  });
}

test.describe(() => {
  test.use({ serviceWorkers: "block" });

  test("source is plain if its colours cannot be fetched", async ({ app, page }) => {
    await page.route("**/assets/go-*.js", (route) => route.abort());
    const refused = page.waitForEvent("requestfailed");
    await openWork(app, file("main.go", text));
    await refused;
    await expect(current(app)).toContainText("parse(read())");
  });
});

test("source is coloured offline", async ({ app, page, context }) => {
  await page.waitForFunction(() => navigator.serviceWorker.controller);
  await context.setOffline(true);
  await page.reload();
  await openWork(app, file("main.go", text));
  await expect(page.locator(".code-text > span").first()).toHaveText("package");
});

test("the site has the licences of its libraries", async ({ app, page }) => {
  const notices = await (await page.request.get(new URL("licenses.txt", app.url).href)).text();
  expect(notices).toMatch(/@codemirror\/legacy-modes [\d.]+\s+MIT License/);
});

test("a panel fills the window under the trust bar, until Esc, Back or a graph is asked for", async ({ app, page }) => {
  await app.open(...example("wrong-binary"));
  await app.tab("Functions");
  const undoings = [() => page.keyboard.press("Escape"), () => page.goBack(), () => page.keyboard.press("g")];
  for (const undo of undoings) {
    await app.button("Fill the window").click();
    await expect(app.canvas).toBeHidden();
    await expect(app.trust).toContainText("is not the binary");
    const { width, height } = await page.getByRole("tabpanel", { name: "Functions" }).boundingBox();
    expect([width, height > 700]).toEqual([1440, true]);
    await undo();
    await expect(app.canvas).toBeVisible();
  }
  await expect(page.getByRole("tree", { name: "Flame graph" })).toBeFocused();
});

test("a link opens with its panel filling the window, and follows the filters there", async ({ app, page }) => {
  await app.open(shop());
  await app.row("api.decode").click();
  for (const key of ["s", "z"]) await page.keyboard.press(key);
  const url = await page.evaluate(() => window.trueflame.link());
  await page.goto("about:blank");
  await page.goto(url);
  await expect.poll(() => app.marks("flame")).toBe(1);
  await expect(callees(app)).toHaveText([/^4 s 40.0%strconv.ParseFloat/]);
  await expect(app.canvas).toBeHidden();
  await page.keyboard.press("f");
  await expect(callees(app)).toHaveText([/^4 s 80.0%strconv.ParseFloat/]);
  await page.keyboard.press("x");
  await expect(page.getByText("No samples pass these filters")).toBeVisible();
});

test("the key of a view that the profile lacks does nothing", async ({ app, page }) => {
  await app.open(shop("before"));
  for (const key of ["l", "v", "q", "y"]) await page.keyboard.press(key);
  expect(await app.view()).toEqual({ panel: "labels" });
  await app.open(shop("after", 100));
  await app.button(/^Compare/).click();
  await page.getByRole("tab", { name: "Changes" }).waitFor();
  for (const key of ["l", "v"]) await page.keyboard.press(key);
  await expect(page.getByRole("tab", { name: "Changes", selected: true })).toBeVisible();
  await app.button("Stop comparing").click();
  await expect(page.getByRole("tab", { name: "Functions", selected: true })).toBeVisible();
});
