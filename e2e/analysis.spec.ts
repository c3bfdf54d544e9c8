import { encodeProfile, serviceSamples } from "./lib/profile.mjs";
import { expect, file, shop, test } from "./support";

const hottestPath = ["main.main 90.0%", "api.(*Server).Serve 70.0%", "api.decode 50.0%", "strconv.ParseFloat 40.0%"];

test("find the hottest path", async ({ app, page }) => {
  await app.open(shop());
  await expect(page.getByRole("list", { name: "Hottest path" }).getByRole("listitem")).toHaveText(hottestPath);
});

test("find the hottest path by keyboard alone", async ({ app, page }) => {
  const chooser = page.waitForEvent("filechooser");
  await page.keyboard.press("Tab");
  await expect(app.button("Choose files")).toBeFocused();
  await page.keyboard.press("Enter");
  await app.until("flame", async () => (await chooser).setFiles({ ...shop(), mimeType: "" }));
  await page.keyboard.press("g");
  const tree = page.getByRole("tree", { name: "Flame graph" });
  await expect(tree).toBeFocused();
  const current = tree.getByRole("treeitem", { selected: true });
  for (const name of ["main.main", "Serve", "decode", "ParseFloat"]) {
    await page.keyboard.press("ArrowDown");
    await expect(current).toContainText(name);
  }
  await expect(current).toHaveText("strconv.ParseFloat, total 4 s, 40.0%, self 4 s");
  await expect(tree).toHaveAttribute("aria-activedescendant", await current.getAttribute("id"));
  await expect(app.details.getByRole("listitem")).toHaveText(hottestPath.toReversed());

  await page.keyboard.press("ArrowUp");
  await page.keyboard.press("ArrowRight");
  await expect(current).toContainText("shop/api.render");
  await page.keyboard.press("m");
  await expect(page.getByRole("menuitem").first()).toBeFocused();
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  await expect(app.total).toHaveText("2 s cpu · 20.0% of 10 s");
  await expect(tree).toBeFocused();

  await page.keyboard.press("?");
  await expect(page.getByRole("dialog")).toContainText("Heaviest child");
  await page.keyboard.press("Escape");
  await expect(page.getByRole("dialog")).toBeHidden();
  await page.keyboard.press("/");
  await expect(page.getByRole("searchbox")).toBeFocused();
});

test("the table counts recursion once, and sorts", async ({ app }) => {
  await app.open(shop());
  await expect(app.cellsOf("tree.Walk")).toContainText(["1.5 s 15.0%", "2 s 20.0%"]);
  await expect(app.rows().first()).toContainText("strconv.ParseFloat");
  await app.button("Total").click();
  await expect(app.rows().first()).toContainText("main.main");
  await app.button("Function").click();
  await expect(app.rows().first()).toContainText("bufio");
  await app.button("Function").click();
  await expect(app.rows().first()).toContainText("strconv");
});

test("a long table renders only the rows in sight", async ({ app, page }) => {
  await app.open(file("service", encodeProfile(serviceSamples(2000))));
  const grid = page.getByRole("grid");
  const count = await grid.getAttribute("aria-rowcount");
  expect(Number(count)).toBeGreaterThan(5000);
  await grid.press("End");
  await expect(grid.getByRole("row", { selected: true })).toHaveAttribute("aria-rowindex", count);
  expect(await app.rows().count()).toBeLessThan(40);
});

test("list a function's callers", async ({ app, page }) => {
  await app.open(shop());
  await app.row("(*Writer).Write").click({ button: "right" });
  await page.getByRole("menuitem", { name: "Callers and callees" }).click();
  const list = (name: string) => page.getByRole("list", { name }).getByRole("listitem");
  await expect(list("Callers")).toHaveText(["api.render 2 s", "tree.Walk 500 ms"]);
  await expect(list("Callees")).toHaveCount(0);
  await list("Callers").last().click();
  await expect(list("Callees")).toHaveText(["bufio.(*Writer).Write 500 ms"]);
});

test("the call graph weighs its edges, and its code comes only when asked for", async ({ app, page }) => {
  const scripts = () =>
    page.evaluate(() => performance.getEntriesByType("resource").filter((r) => /later-/.test(r.name)).length);
  await app.open(shop());
  expect(await scripts()).toBe(0);
  await app.tab("Call graph");
  await expect(page.locator(".graph-node")).toHaveCount(8);
  await expect(
    page.locator(".graph-edge", { hasText: "shop/api.decode → strconv.ParseFloat" }).locator("text"),
  ).toHaveText("4 s");
  expect(await scripts()).toBe(1);
  await app.button(/^api\.decode 5 s/).click();
  await expect(app.details.getByRole("heading").first()).toHaveText("api.decode");
});

test("filter by a label, group by it, and undo with Back", async ({ app, page }) => {
  await app.open(shop());
  await app.tab("Labels");
  const values = (key: string) => page.getByRole("region", { name: `Label ${key}` }).getByRole("listitem");
  await expect(values("tenant")).toHaveText(["north 5.5 s 55.0%", "south 3 s 30.0%", "no tenant 1.5 s 15.0%"]);
  await app.button(/^south/).click();
  await expect(app.total).toHaveText("3 s cpu · 30.0% of 10 s");
  await expect(values("size")).toHaveText(["512 2 s 66.7%", "64 1 s 33.3%"]);
  await app.button(/^64/).click();
  await expect(app.chips).toHaveText(["tenant = south", "size = 64"]);
  expect((await app.top()).total).toBe(1e9);

  await page.goBack();
  await expect(app.total).toHaveText("3 s cpu · 30.0% of 10 s");
  await page.goBack();
  await expect(app.total).toHaveText("10 s cpu");
  await page.getByRole("region", { name: "Label tenant" }).getByRole("button", { name: "Group by" }).click();
  await expect(page.getByRole("treeitem", { level: 2 })).toHaveText([
    /^tenant=north, total 5.5 s/,
    /^tenant=south/,
    /^no tenant/,
  ]);
});

test("focus, hide, ignore and show-from are chips that can be removed", async ({ app, page }) => {
  const apply = async (name: string, action: string) => {
    await app.row(name).click({ button: "right" });
    await page.getByRole("menuitem", { name: new RegExp(`^${action}`) }).click();
  };
  await app.open(shop());
  await apply("Serve", "Focus");
  await expect(app.total).toHaveText("7 s cpu · 70.0% of 10 s");
  await expect(app.cellsOf("ParseFloat")).toContainText(["4 s 57.1%", "4 s 57.1%", "40.0%"]);
  await apply("ParseFloat", "Hide");
  await expect(app.cellsOf("api.decode").first()).toHaveText("5 s 71.4%");
  await apply("api.render", "Ignore");
  await expect(app.total).toHaveText("5 s cpu · 50.0% of 10 s");
  await apply("api.decode", "Show from");
  await expect(app.rows()).toHaveCount(1);
  await expect(app.chips).toHaveCount(4);
  await app.button("Remove Show from shop/api.decode").click();
  await expect(app.rows()).toHaveCount(3);
  await apply("main.main", "Ignore");
  await app.button("Remove the filters").click();
  await expect(app.total).toHaveText("10 s cpu");
});

test("only my code, and collapsed recursion, keep the total", async ({ app, page }) => {
  await app.open(shop());
  for (const name of ["Only my code", "Collapse recursion"]) {
    await app.button("Filter").click();
    await page.getByRole("menuitemcheckbox", { name }).click();
  }
  await expect(app.rows()).toHaveText([/api.decode/, /api.render/, /tree.Walk/, /main.main/, /Serve/]);
  await expect(app.total).toHaveText("10 s cpu");
  await app.canvas.click({ ...(await app.point(2, 0.8)), modifiers: ["Shift"] });
  await expect(page.getByRole("treeitem", { selected: true })).toHaveText("shop/tree.Walk, total 2 s, 20.0%, self 2 s");
});

test("a heap profile hides the allocator at the leaf end only", async ({ app, page }) => {
  const stacks = [["main.main reflect.Value.Call runtime.call32 main.allocate runtime.makeslice runtime.mallocgc", 3]];
  await app.open(file("heap", encodeProfile(stacks, [["inuse_space", "bytes", 1 << 20]])));
  await expect(app.rows().first()).toHaveText(/^3 MiB 100%3 MiB 100%main.allocate/);
  await expect(app.row("runtime.call32")).toBeVisible();
  await page.getByLabel("Show allocator frames").check();
  await expect(app.rows().first()).toContainText("runtime.mallocgc");
});

test("hot lines show without source, and in the source once its folder is dropped", async ({ app }) => {
  await app.open(shop());
  await app.row("api.decode").click();
  await app.tab("Source");
  await expect(app.rows("Hot lines")).toHaveText(["4 s 40.0%decode.go:4", "1 s 10.0%1 s 10.0%decode.go:6"]);
  await app.drop(
    file("checkout/api/decode.go", "package api\r\n\r\nfunc decode() {\r\n\tparse(x)\r\n\r\n\tcheck(y)\r\n}\r\n"),
    file("checkout/other/decode.go", "package other\n"),
    file("checkout/logo.png", Buffer.from([0x89, 0x50, 0x4e, 0x47, 0, 1, 2, 3])),
  );
  await expect(app.rows("Source").and(app.page.getByRole("row", { selected: true }))).toHaveText(
    /4 s 40.0%4\s+parse\(x\)/,
  );
  await expect(app.page.getByRole("alert")).toBeHidden();
});

test("a view in the URL that makes no sense is survived", async ({ app, page }) => {
  await app.open(shop());
  const visit = (view: string) => page.goto(`${app.url}#${new URLSearchParams({ v: "1", view })}`);
  await visit('{"filters":5,"zoom":{"from":2},"tab":"x","profiles":[7],"sampleType":"samples"}');
  await expect(app.total).toHaveText("1,000 samples");
  await visit('{"sampleType":"wall"}');
  await expect(page.getByRole("alert")).toContainText('no sample type "wall"');
  await app.button("Reset the view").click();
  await expect(app.total).toHaveText("10 s cpu");
});

test("a view that cannot be shown leaves no figures in the details", async ({ app, page }) => {
  await app.open(shop());
  const details = page.getByRole("region", { name: "Details" });
  await expect(details).toContainText("main.main 90.0%");
  await page.evaluate(() => {
    const view = JSON.stringify({ filters: [{ kind: "focus", pattern: "(", match: "regexp" }] });
    location.hash = String(new URLSearchParams({ view }));
  });
  await expect(page.getByText("This view cannot be shown")).toBeVisible();
  await expect(details).toBeEmpty();
});
