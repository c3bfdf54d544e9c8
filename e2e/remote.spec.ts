import { execFileSync } from "node:child_process";
import fs from "node:fs";
import type http from "node:http";
import { text } from "node:stream/consumers";
import { gunzipSync } from "node:zlib";
import { message } from "./lib/profile.mjs";
import { expect, exported, painted, test } from "./share-support";
import { type App, example, file, shop } from "./support";

const cors = { "access-control-allow-origin": "*" };
const [cpu, render] = example("cpp");

async function openUrl(app: App, url: string) {
  await app.page.getByLabel("Address of a profile").fill(url);
  await app.button("Open URL").click();
}

/** A profiler whose profile has only addresses. */
const profiler =
  (symbol: http.RequestListener): http.RequestListener =>
  (request, response) =>
    request.url.startsWith("/pprof/profile")
      ? response.writeHead(200, cors).end(cpu.buffer)
      : symbol(request, response);

const answer = (list: string) =>
  list
    .split("+")
    .map((address) => `${address}\tserved`)
    .join("\n");

const flavours: Record<string, http.RequestListener> = {
  gperftools: async (request, response) => response.writeHead(200, cors).end(answer(await text(request))),
  Go: (request, response) =>
    request.method === "POST"
      ? response.writeHead(405).end()
      : response.writeHead(200, cors).end(`num_symbols: 1\n${answer(request.url.split("?")[1])}`),
};

for (const [flavour, symbol] of Object.entries(flavours)) {
  test(`a live server names the frames as ${flavour} does, until a binary knows better`, async ({ app, listen }) => {
    await openUrl(app, `${await listen(profiler(symbol))}/pprof/profile?seconds=1`);
    await expect(app.rows().first()).toContainText("served");
    await app.open(render);
    expect((await app.top(1)).rows[0].name).toMatch(/^render::/);
  });
}

test("a failing symbol server leaves the profile open", async ({ app, page, listen }) => {
  const cut = (_, response) =>
    response.writeHead(200, { ...cors, "content-length": 999 }).write("0x1\tcu", () => response.socket.end());
  await openUrl(app, `${await listen(profiler(cut))}/pprof/profile`);
  await expect(page.getByRole("alert")).toContainText(/stay unnamed.*broke off/);
  await expect(app.rows().first()).toContainText("render+0x");
});

test("a server's faults are told, and no CORS leads to the command that works", async ({ app, page, listen }) => {
  const origin = await listen((request, response) => {
    if (request.url === "/500") response.writeHead(500, cors).end("profiling is already on\n");
    else if (request.url === "/404") response.writeHead(404, cors).end("<html>");
    else response.end(cpu.buffer);
  });
  for (const [path, message] of [
    ["/500", "answered 500 (it failed): profiling is already on"],
    ["/404", "answered 404"],
    ["/pprof/profile?seconds=1", `trueflame open '${origin}/pprof/profile?seconds=1'`],
  ]) {
    await openUrl(app, origin + path);
    await expect(page.getByRole("alert")).toContainText(message);
  }
});

test("a recording shows its progress and can be cancelled", async ({ app, page, listen }) => {
  let closed = false;
  const origin = await listen((_, response) => response.on("close", () => (closed = true)));
  await openUrl(app, `${origin}/debug/pprof/profile?seconds=600`);
  await expect(page.getByRole("region", { name: "Messages" })).toContainText("Recording");
  await app.button("Cancel").click();
  await expect.poll(() => closed).toBe(true);
  await app.open(shop());
  await expect(page.getByRole("alert")).toBeHidden();
});

test("a link to hosted files asks before it fetches from another origin", async ({ site, visit, listen }) => {
  const asked: string[] = [];
  const origin = await listen((request, response) => {
    asked.push(request.url);
    response.writeHead(200, cors).end(render.buffer);
  });
  const url = `${site}#profile=examples/render/cpu.prof&binary=${origin}/render`;
  const wary = await visit(url);
  await expect(wary.page.getByRole("dialog")).toContainText(`${origin}/render`);
  await wary.button("Cancel").click();
  await wary.open(shop());
  expect(asked).toEqual([]);

  const willing = await visit(url);
  await willing.button("Fetch").click();
  await painted(willing);
  expect(await exported(willing, "folded")).toContain("render::");
  expect(asked).toEqual(["/render"]);
});

test("files on the site's own origin open at once, as a comparison too", async ({ site, visit }) => {
  const app = await visit(`${site}#profile=examples/logs/after.pprof&base=examples/logs/before.pprof`);
  await painted(app);
  await expect(app.button(/before\.pprof → after\.pprof/)).toBeVisible();
  await expect((await visit(`${site}#profile=javascript:1`)).page.getByRole("alert")).toContainText("not an http");
});

/** Compiles a program, and writes a profile with a build ID and one address, in its function hot. */
function unnamedProgram(path: string) {
  const buildId = "0123456789abcdef0123456789abcdef01234567";
  const flags = ["-g", "-nostdlib", "-static", `-Wl,-Ttext=0x401000,-e,hot,--build-id=0x${buildId}`];
  fs.mkdirSync(test.info().outputDir, { recursive: true });
  execFileSync("gcc", [...flags, "-x", "c", "-o", path, "-"], { input: "void hot(void) { for (;;); }" });
  const field = (number, ...values) => message([[number, message(values.map((value, i) => [i + 1, value]))]]);
  const strings = ["", "samples", "count", "/opt/app", buildId].map((s) => [6, Buffer.from(s)]);
  // A sample type, a sample, a mapping with no addresses to translate, and a location.
  const parts = [
    field(1, 1, 2),
    field(2, 1, 7),
    field(3, 1, 0, 0, 0, 3, 4),
    field(4, 1, 1, 0x401000),
    message(strings),
  ];
  return { profile: file("cpu.pprof", Buffer.concat(parts)), binary: fs.readFileSync(path), buildId };
}

test("debuginfod is asked only on request, and its files are checked", async ({ app, page, listen }) => {
  const { profile, binary, buildId } = unnamedProgram(test.info().outputPath("program"));
  const asked: string[] = [];
  const origin = await listen((request, response) => {
    asked.push(request.url);
    response.writeHead(request.url.endsWith("/debuginfo") ? 200 : 404, cors).end(binary);
  });
  await app.open(profile);
  await app.tab("Checks");
  await app.button("Ask debuginfod…").click();
  await page.getByLabel("Servers").fill(origin);
  expect(asked).toEqual([]);
  await app.until("flame", () => app.button("Fetch").click());
  await expect(app.trust).toContainText("app.debug verified");
  expect((await app.top(1)).rows[0].name).toBe("hot");
  expect(asked).toEqual([`/buildid/${buildId}/executable`, `/buildid/${buildId}/debuginfo`]);
});

test("a dropped debug file's dwz file is fetched, but not from a folder", async ({ app, page, listen }) => {
  const fixture = (name: string): Buffer => gunzipSync(fs.readFileSync(`internal/fixture/testdata/amd64/${name}.gz`));
  const origin = await listen((_, response) => response.writeHead(200, cors).end(fixture("common4")));
  await app.open(...["cpu.prof", "libapply.so", "dwz4"].map((name) => file(name, fixture(name))));
  await app.tab("Checks");
  await expect(page.getByText("the dwz file of dwz4")).toBeVisible();
  await app.button("Ask debuginfod…").click();
  await page.getByLabel("Servers").fill(`file:///srv/symbols ${origin}`);
  await app.until("flame", () => app.button("Fetch").click());
  await expect(page.getByRole("alert")).toContainText("A page cannot read file:///srv/symbols");
  expect((await app.top(20)).rows.map((row) => row.name)).toContain("inner");
});
