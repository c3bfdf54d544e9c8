import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { pathToFileURL } from "node:url";
import { test as base, expect, exported, painted } from "./share-support";
import { example } from "./support";

const render = "static/examples/render";
const trueflame = (...args: string[]) => execFileSync("dist/trueflame", args, { encoding: "utf8", stdio: "pipe" });

const test = base.extend<{ open: (...args: string[]) => Promise<string> }>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
  open: async ({}, use) => {
    let server: ReturnType<typeof spawn>;
    await use(async (...args) => {
      server = spawn("dist/trueflame", ["open", "--no-browser", "--port", "0", ...args]);
      return String(await once(server.stdout, "data")).trim();
    });
    server?.kill();
  },
});

test("trueflame open shows a profile with a folder of binaries", async ({ open, visit }) => {
  const app = await visit(await open(`${render}/cpu.prof`, `${render}/render.gz`, "examples/render"));
  await painted(app);
  expect(await exported(app, "folded")).toBe(
    trueflame("export", "--format", "folded", `${render}/cpu.prof`, `${render}/render.gz`),
  );
  expect((await app.report()).files.map((f) => f.name).join()).toContain("render.cc");
  await expect(app.page.getByRole("alert")).toBeHidden();
});

test("trueflame open brings the profile and the names of a server that has no CORS", async ({
  open,
  visit,
  listen,
}) => {
  let requests = 0;
  const origin = await listen(async (request, response) => {
    requests++;
    const asked = Buffer.concat(await request.toArray()).toString();
    response.end(asked ? asked.replaceAll(/(\w+)\+?/g, "$1 served\n") : example("cpp")[0].buffer);
  });
  const address = await open(`${origin}/pprof/profile`);
  const beforeVisit = requests;
  const app = await visit(address);
  await expect(app.rows().first()).toContainText("served");
  await expect(app.page.getByRole("alert")).toBeHidden();
  expect(requests, "it is no proxy").toBe(beforeVisit);
});

test("the CLI's link and HTML file open in the page", async ({ site, visit }) => {
  const args = [`${render}/cpu.prof`, `${render}/render.gz`, "--focus", "render::light"];
  const path = test.info().outputPath("out.html");
  trueflame("export", "--format", "html", "-o", path, ...args);
  for (const url of [trueflame("link", "--site", site, ...args), pathToFileURL(path).href]) {
    const app = await visit(url);
    await expect(app.chips).toContainText(["render::light"]);
    expect(await exported(app, "folded")).toBe(trueflame("export", "--format", "folded", ...args));
  }
});
