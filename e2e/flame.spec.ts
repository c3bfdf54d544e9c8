import { encodeProfile } from "./lib/profile.mjs";
import { expect, file, shop, test } from "./support";

test("hovering gives a box's figures, and says that it is inlined", async ({ app, page }) => {
  await app.open(shop());
  await app.canvas.hover(await app.point(3, 0.25));
  const tooltip = page.getByRole("tooltip");
  await expect(tooltip).toContainText("shop/api.decode");
  await expect(tooltip.getByRole("cell")).toHaveText(["5 s", "50.0%", "1 s", "10.0%"]);
  await app.canvas.hover(await app.point(4, 0.6));
  await expect(tooltip).toContainText("bufio.(*Writer).Write");
  await expect(tooltip).toContainText("Inlined");
});

test("a click zooms and selects; Back and Reset undo it", async ({ app, page }) => {
  await app.open(shop());
  await app.canvas.click(await app.point(4, 0.6));
  expect((await app.view()).zoom).toEqual({ from: 0.5, to: 0.7, depth: 4 });
  await expect(app.details.getByRole("table", { name: "This box" }).getByRole("cell")).toHaveText([
    "2 s",
    "20.0%",
    "2 s",
    "20.0%",
  ]);
  await expect(app.details.getByRole("table", { name: "All its boxes" }).getByRole("cell").first()).toHaveText("2.5 s");
  await expect(app.details.getByRole("listitem")).toHaveText([/Write/, /render/, /Serve/, /main\.main/]);
  await app.canvas.hover(await app.point(3, 0.05));
  await expect(page.getByRole("tooltip")).toContainText("shop/api.render");

  await page.goBack();
  await expect(app.button("Reset zoom")).toBeHidden();
  await page.goForward();
  await app.button("Reset zoom").click();
  await app.canvas.hover(await app.point(3, 0.05));
  await expect(page.getByRole("tooltip")).toContainText("shop/api.decode");
});

test("the wheel zooms about the pointer, dragging pans, and the minimap picks a range", async ({ app, page }) => {
  await app.open(shop());
  const { x, y, width } = await app.canvas.boundingBox();
  const zoom = async () => (await app.view()).zoom ?? { from: 0, to: 1 };
  await page.mouse.move(x + width / 2, y + 30);
  await page.keyboard.down("Control");
  await page.mouse.wheel(0, -100);
  await page.keyboard.up("Control");
  await expect.poll(async () => (await zoom()).from).toBeGreaterThan(0.1);
  const zoomed = await zoom();
  expect(zoomed.from + zoomed.to).toBeCloseTo(1, 2);

  await page.mouse.down();
  await page.mouse.move(x + width, y + 30, { steps: 3 });
  await page.mouse.up();
  await expect.poll(async () => (await zoom()).from).toBe(0);
  expect((await zoom()).to).toBeCloseTo(zoomed.to - zoomed.from);
  expect((await app.view()).selected).toBeUndefined();

  const map = await page.locator(".minimap").boundingBox();
  await page.mouse.move(map.x + map.width * 0.8, map.y + 10);
  await page.mouse.down();
  await page.mouse.move(map.x + map.width * 0.9, map.y + 10, { steps: 3 });
  await page.mouse.up();
  await expect.poll(async () => (await zoom()).from).toBeCloseTo(0.8, 2);
  await expect.poll(async () => (await zoom()).to).toBeCloseTo(0.9, 2);
});

test("two fingers zoom", async ({ app, page }) => {
  await app.open(shop());
  const { x, y } = await app.canvas.boundingBox();
  const session = await page.context().newCDPSession(page);
  const fingers = (apart: number) => [0, 1].map((id) => ({ id, x: x + 400 + id * apart, y: y + 50 }));
  await session.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: fingers(100) });
  await session.send("Input.dispatchTouchEvent", { type: "touchMove", touchPoints: fingers(400) });
  await session.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
  const span = ({ zoom }) => (zoom ? zoom.to - zoom.from : 1);
  await expect.poll(async () => span(await app.view())).toBeCloseTo(0.25);
});

test("zooming brings in boxes that were too narrow to draw", async ({ app, page }) => {
  const slivers = Array.from({ length: 100 }, (_, i) => [`main sliver${String(i).padStart(3, "0")}`, 1]);
  await app.open(file("p", encodeProfile([["main wide", 4900], ...slivers])));
  await app.canvas.hover(await app.point(2, 0.99));
  await expect(page.getByRole("tooltip")).toContainText("100 frames");
  await app.canvas.click(await app.point(2, 0.99));
  await expect(async () => {
    await app.canvas.hover(await app.point(2, 0.3));
    await app.canvas.hover(await app.point(2, 0.425));
    await expect(page.getByRole("tooltip")).toContainText("sliver042", { timeout: 500 });
  }).toPass();
});

test("inverting puts the leaves on top, and packages group the frames", async ({ app, page }) => {
  await app.open(shop());
  await app.button("Inverted").click();
  await expect(app.details.getByRole("listitem").first()).toHaveText("strconv.ParseFloat 40.0%");
  await page.getByLabel("Granularity").selectOption("package");
  await expect(app.cellsOf("shop/api").nth(1)).toHaveText("7 s 70.0%");
  await page.getByLabel("Granularity").selectOption("line");
  await expect(app.cellsOf("decode.go:6").first()).toHaveText("1 s 10.0%");
});

test("the sample type sets the units, and top() follows it", async ({ app, page }) => {
  await app.open(shop());
  await expect(app.total).toHaveText("10 s cpu");
  await page.getByLabel("Sample type").selectOption("samples");
  await expect(app.total).toHaveText("1,000 samples");
  expect(await app.top(1)).toEqual({ total: 1000, rows: [{ name: "strconv.ParseFloat", self: 400, total: 400 }] });
});

test("search is literal, dims the rest, and steps through the matches", async ({ app, page }) => {
  await app.open(shop());
  const pixel = (across: number, depth: number) =>
    app.canvas.evaluate(
      (c, [x, y]) =>
        c
          .getContext("2d")
          .getImageData(c.width * x, y * 20 + 2, 1, 1)
          .data.join(),
      [across, depth],
    );
  const [other, match] = [await pixel(0.3, 4), await pixel(0.65, 4)];
  const outcome = page.getByRole("search").getByRole("status");
  await page.getByRole("searchbox").fill("(*Writer");
  await expect(outcome).toHaveText("2.5 s · 25.0%");
  await expect.poll(() => pixel(0.3, 4)).not.toBe(other);
  expect(await pixel(0.65, 4)).toBe(match);
  await expect(app.rows()).toHaveCount(1);

  const thisBox = app.details.getByRole("table", { name: "This box" }).getByRole("cell").first();
  await page.keyboard.press("Enter");
  await expect(thisBox).toHaveText("2 s");
  await page.keyboard.press("Enter");
  await expect(thisBox).toHaveText("500 ms");
  await expect(outcome).toContainText("2/2");

  await app.button("Regular expression").click();
  await expect(outcome).toContainText("missing argument to repetition operator");
  await page.getByRole("searchbox").fill("atof\\.go$|^runtime");
  await expect(outcome).toHaveText("5 s · 50.0%");
});

test("a stack of 100,000 frames opens, and can be followed to its leaf", async ({ app, page }) => {
  await app.open(file("deep", encodeProfile([[[...Array(99_999).fill("again"), "bottom"], 1]])));
  await app.row("bottom").dblclick();
  await expect(page.getByRole("treeitem", { selected: true })).toHaveAttribute("aria-level", "100001");
});

test.describe("on a dense screen", () => {
  test.use({ deviceScaleFactor: 2 });
  test("the canvas has a pixel for each of the screen's", async ({ app }) => {
    await app.open(shop());
    expect(await app.canvas.evaluate((c) => [c.width / c.clientWidth, c.height / c.clientHeight])).toEqual([2, 2]);
  });
});
