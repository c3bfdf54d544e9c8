// What the benchmarks share: a fresh browser, a watched page, and a verdict for each figure.
import fs from "node:fs";
import { chromium } from "@playwright/test";
import { chromiumOptions, serve } from "./browser.mjs";
import { encodeProfile, serviceSamples } from "./profile.mjs";

export const scratch = "dist/bench";
fs.mkdirSync(scratch, { recursive: true });

/** The path of a generated profile, which is kept for the next run. */
export function serviceProfile(samples, seed = 1) {
  const path = `${scratch}/service-${samples}-${seed}.pb.gz`;
  if (!fs.existsSync(path)) fs.writeFileSync(path, encodeProfile(serviceSamples(samples, seed)));
  return path;
}

export const quantile = (values, q) => values.toSorted((a, b) => a - b)[Math.floor(q * (values.length - 1))];

/** Prints a figure. One over its limit fails the run. */
export function report(name, value, unit, limit = Infinity) {
  const verdict = limit === Infinity ? "" : `${value <= limit ? "within" : "OVER"} ${limit}`;
  console.log(`${name.padEnd(52)} ${value.toFixed(value < 10 ? 2 : 0).padStart(6)} ${unit.padEnd(3)} ${verdict}`);
  if (!(value <= limit)) process.exitCode = 1;
}

/** Runs in the page. It logs requests to the core, paints of the flame graph and long tasks in window.log. */
function watch() {
  const log = { requests: [], paints: [], longTasks: [] };
  window.log = log;
  const { postMessage } = Worker.prototype;
  Worker.prototype.postMessage = function (message, ...rest) {
    if (message.type === "request") {
      const request = { op: message.op, sent: performance.now() };
      log.requests.push(request);
      const listener = ({ data, timeStamp }) => {
        if (data.id !== message.id || data.type === "progress") return;
        request.answered = timeStamp;
        this.removeEventListener("message", listener);
      };
      this.addEventListener("message", listener);
    }
    postMessage.call(this, message, ...rest);
  };
  const { resetTransform } = CanvasRenderingContext2D.prototype;
  CanvasRenderingContext2D.prototype.resetTransform = function () {
    if ("flame" in this.canvas.dataset) queueMicrotask(() => log.paints.push(performance.now()));
    resetTransform.call(this);
  };
  new PerformanceObserver((list) => log.longTasks.push(...list.getEntries())).observe({ type: "longtask" });
  addEventListener("change", () => performance.mark("chosen"), true);
}

/** Calls use with a page, at 1600 by 1000, whose core is ready. */
export async function withPage(use) {
  const [host, browser] = await Promise.all([serve(), chromium.launch(chromiumOptions())]);
  try {
    const page = await browser.newPage({ viewport: { width: 1600, height: 1000 }, serviceWorkers: "block" });
    page.setDefaultTimeout(180_000);
    await page.addInitScript(watch);
    await page.goto(host.url);
    await page.waitForFunction(() => performance.getEntriesByName("trueflame:ready").length);
    return await use(page, browser);
  } finally {
    await browser.close();
    host.close();
  }
}

/** Gives the milliseconds from choosing files to their painted flame graph. */
export async function open(page, files) {
  await page.locator("input[type=file]").first().setInputFiles(files);
  const elapsed = () => {
    const at = (name) => performance.getEntriesByName(name).at(-1)?.startTime;
    return at("trueflame:flame") > at("chosen") && at("trueflame:flame") - at("chosen");
  };
  return (await page.waitForFunction(elapsed, null, { polling: 100 })).jsonValue();
}

/** Waits until the core has had nothing to do for a moment. */
export function idle(page) {
  return page.waitForFunction(() => log.requests.every((r) => r.answered < performance.now() - 300), null, {
    polling: 100,
  });
}

/** The peak resident memory of the renderer, which holds the page and its workers. Linux only. */
export async function peakMB(browser) {
  const { processInfo } = await (await browser.newBrowserCDPSession()).send("SystemInfo.getProcessInfo");
  const peak = ({ id }) => Number(/VmHWM:\s+(\d+)/.exec(fs.readFileSync(`/proc/${id}/status`, "utf8"))[1]) / 1024;
  return Math.max(...processInfo.filter((p) => p.type === "renderer").map(peak));
}
