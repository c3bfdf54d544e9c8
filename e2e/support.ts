// Fixtures: the built site on a static host, and a driver that uses the page as a person would.
import fs from "node:fs";
import path from "node:path";
import { test as base, expect, type Page } from "@playwright/test";
import { serve } from "./lib/browser.mjs";
import { encodeProfile } from "./lib/profile.mjs";

export { expect };

export interface TestFile {
  name: string;
  buffer: Buffer;
}

export const file = (name: string, content: string | Buffer): TestFile => ({ name, buffer: Buffer.from(content) });

/** The files of one of the start page's examples. */
export function example(id: string): TestFile[] {
  const folder = "static/examples";
  const { files } = JSON.parse(fs.readFileSync(`${folder}/examples.json`, "utf8")).find((e) => e.id === id);
  return files.map((name) => file(path.basename(name), fs.readFileSync(`${folder}/${name}`)));
}

const main = "main.main@/src/shop/main.go:9";
const serveAt = (line: number) => `${main} shop/api.(*Server).Serve@/src/shop/api/server.go:${line}`;
const decode = "shop/api.decode@/src/shop/api/decode.go";
const walk = "shop/tree.Walk@/src/shop/tree/walk.go:7";
const write = "bufio.(*Writer).Write@/go/src/bufio/bufio.go:680";

/** 10 s of CPU time in 1,000 samples, of which `parsing` (400) are in strconv.ParseFloat. */
export function shop(name = "shop.pprof", parsing = 400): TestFile {
  const samples = [
    [`${serveAt(20)} ${decode}:4 strconv.ParseFloat@/go/src/strconv/atof.go:700`, parsing, { tenant: "north" }],
    [`${serveAt(20)} ${decode}:6`, 100, { tenant: "south", size: 64 }],
    [`${serveAt(22)} shop/api.render@/src/shop/api/render.go:3>${write}`, 200, { tenant: "south", size: 512 }],
    [`${main} ${walk} ${walk} ${walk}`, 150, { tenant: "north" }],
    [`${main} ${walk} ${write}`, 50],
    ["runtime.gcBgMarkWorker@/go/src/runtime/mgc.go:1500", 100],
  ];
  return file(name, encodeProfile(samples));
}

const rowHeight = 20;

/** Copies the site into the test's own folder, for a test that changes it. */
export function copyOfSite(): string {
  const folder = base.info().outputPath("site");
  fs.cpSync("dist/site", folder, { recursive: true, filter: (name) => name !== "dist/site/v" });
  return folder;
}

export class App {
  constructor(
    readonly page: Page,
    readonly url: string,
  ) {}

  get canvas() {
    return this.page.locator("canvas[data-flame]");
  }
  get total() {
    return this.page.getByRole("status", { name: "Total" });
  }
  get details() {
    return this.page.getByRole("region", { name: "Details" });
  }
  get trust() {
    return this.page.getByRole("region", { name: "Trust" });
  }
  get chips() {
    return this.page.getByRole("list", { name: "Filters" }).getByRole("listitem");
  }

  button(name: string | RegExp) {
    return this.page.getByRole("button", { name, exact: true });
  }

  /** The body rows of a table. */
  rows(grid = "Functions") {
    return this.page.getByRole("grid", { name: grid }).getByRole("rowgroup").getByRole("row");
  }

  row(text: string) {
    return this.rows().filter({ hasText: text });
  }

  cellsOf(text: string) {
    return this.row(text).getByRole("gridcell");
  }

  tab(name: string) {
    return this.page.getByRole("tab", { name }).click();
  }

  /** Chooses how the sides of a comparison are made alike. */
  async scale(name: string) {
    await this.button(/^Scale /).click();
    await this.page.getByRole("menuitemcheckbox", { name }).click();
  }

  marks(name: string): Promise<number> {
    return this.page.evaluate((mark) => performance.getEntriesByName(`trueflame:${mark}`).length, name);
  }

  /** Does something, and waits for the mark that it should lead to. */
  async until(mark: string, act: () => Promise<unknown>) {
    const before = await this.marks(mark);
    await act();
    await expect.poll(() => this.marks(mark)).toBeGreaterThan(before);
  }

  /** Gives files to the file input, without waiting. */
  choose(...files: TestFile[]) {
    const payloads = files.map((f) => ({ ...f, mimeType: "application/octet-stream" }));
    return this.page.locator("input[type=file]").first().setInputFiles(payloads);
  }

  /** Chooses files and waits for their flame graph. */
  open(...files: TestFile[]) {
    return this.until("flame", () => this.choose(...files));
  }

  /** Writes files, whose names may hold folders, and drags them from the disk onto the page. */
  async drop(...files: TestFile[]) {
    const root = fs.mkdtempSync(base.info().outputPath("drop-"));
    for (const { name, buffer } of files) {
      fs.mkdirSync(path.dirname(path.join(root, name)), { recursive: true });
      fs.writeFileSync(path.join(root, name), buffer);
    }
    const tops = new Set(files.map((f) => path.join(root, f.name.split("/")[0])));
    const data = { items: [], files: [...tops], dragOperationsMask: 1 };
    const session = await this.page.context().newCDPSession(this.page);
    for (const type of ["dragEnter", "dragOver", "drop"] as const) {
      await session.send("Input.dispatchDragEvent", { type, x: 300, y: 300, data });
    }
  }

  /** A point of the flame graph: a row, and a fraction of the canvas's width. */
  async point(depth: number, across: number) {
    const { width } = await this.canvas.boundingBox();
    return { position: { x: width * across, y: (depth + 0.5) * rowHeight } };
  }

  top(n = 10) {
    return this.page.evaluate((limit) => window.trueflame.top(limit), n);
  }

  report() {
    return this.page.evaluate(() => window.trueflame.report());
  }

  /** The view as the URL has it. */
  view() {
    return this.page.evaluate(() => JSON.parse(new URLSearchParams(location.hash.slice(1)).get("view") ?? "{}"));
  }
}

export const test = base.extend<{ app: App }, { site: string }>({
  site: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
    async ({}, use) => {
      const host = await serve();
      await use(host.url);
      host.close();
    },
    { scope: "worker" },
  ],
  app: async ({ page, site }, use) => {
    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(error.stack ?? error.message));
    await page.goto(site);
    await use(new App(page, site));
    expect(faults, "uncaught errors in the page").toEqual([]);
  },
});
