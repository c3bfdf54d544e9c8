// Wrote the .json files beside it, from the project's root, with SITE built from release 1bcb295:
//
//   node core/testdata/storage-v1/record.mjs SITE
//
// Each holds one session as that release left it in IndexedDB, with Blobs as base64, and what the release showed for it.
import fs from "node:fs";
import http from "node:http";
import zlib from "node:zlib";
import { chromium } from "@playwright/test";
import { chromiumOptions, serve } from "../../../e2e/lib/browser.mjs";

const fixture = (name) => zlib.gunzipSync(fs.readFileSync(`internal/fixture/testdata/${name}.gz`));
const file = (name, content) => ({ name, buffer: Buffer.from(content), mimeType: "application/octet-stream" });
const site = await serve(process.argv[2]);
const browser = await chromium.launch(chromiumOptions());

async function record(name, act) {
  const page = await (await browser.newContext()).newPage();
  const settle = () => page.waitForTimeout(4000);
  const click = (label) => page.getByRole("button", { name: label }).first().click().then(settle);
  const drop = (...files) => page.locator("input[type=file]").first().setInputFiles(files).then(settle);
  await act({ page, settle, click, drop });
  const dump = await page.evaluate(async () => {
    const done = (request) => new Promise((resolve) => request.addEventListener("success", () => resolve(request.result)));
    const database = await done(indexedDB.open("trueflame"));
    const store = (name) => database.transaction(name).objectStore(name);
    const [session] = await done(store("sessions").getAll());
    const steps = await Promise.all(session.steps.map((key) => done(store("steps").get(key))));
    for (const file of steps.flatMap((step) => step.files)) file.blob = new Uint8Array(await file.blob.arrayBuffer()).toBase64();
    const folded = await (await trueflame.export("folded")).text();
    const profiles = (await trueflame.report()).profiles.map(({ id, name }) => ({ id, name }));
    return { session, steps, shown: { profiles, folded }, link: (await trueflame.link()).replace(/^[^#]*/, "") };
  });
  fs.writeFileSync(new URL(`${name}.json`, import.meta.url), `${JSON.stringify(dump, null, 1)}\n`);
}

// The first profile is closed, and a refused file shifts the index of the overridden one.
await record("overridden", async ({ page, settle, click, drop }) => {
  await page.goto(site.url);
  await drop(file("first.folded", "main;old 3\n"), file("notes.bin", "\0\0"));
  await drop(file("cpu.prof", fixture("amd64/cpu.prof")));
  await click("Replace");
  await drop(file("libapply.so", fixture("amd64/libapply.so")), file("chain", fixture("amd64/edited")));
  await click("Use it anyway");
  await click("Inverted");
});

// The profile in view has no binary, but its link names the other profile's.
await record("two-profiles", async ({ page, drop }) => {
  await page.goto(site.url);
  await drop(file("cpu.prof", fixture("amd64/cpu.prof")), file("chain", fixture("amd64/chain")));
  await drop(file("other.prof", fixture("arm64/cpu.prof")));
});

await record("link-compared", async ({ page, settle, click, drop }) => {
  await page.goto(site.url);
  await drop(file("before.folded", "main;parse 5\nmain;emit 2\n"));
  const link = await page.evaluate(() => trueflame.link());
  await page.getByRole("button", { name: "More" }).click();
  await page.getByRole("menuitem", { name: "Close all" }).click();
  await click("Forget all");
  await page.goto("about:blank");
  await page.goto(link).then(settle);
  await drop(file("after.folded", "main;parse 9\nmain;emit 1\n"));
  await click("Compare");
});

const profiler = http.createServer(async (request, response) => {
  response.setHeader("access-control-allow-origin", "*");
  if (request.url.startsWith("/pprof/profile")) return response.end(fixture("amd64/cpu.prof"));
  if (request.method === "GET") return response.end("num_symbols: 1\n");
  const addresses = String(Buffer.concat(await request.toArray())).split("+");
  response.end(addresses.map((address) => `${address}\tat_${address.slice(-3)}\n`).join(""));
});
await new Promise((listening) => profiler.listen(0, "127.0.0.1", listening));
await record("server-names", async ({ page, click }) => {
  await page.goto(site.url);
  await page.getByLabel("Address of a profile").fill(`http://127.0.0.1:${profiler.address().port}/pprof/profile`);
  await click("Open URL");
});
process.exit();
