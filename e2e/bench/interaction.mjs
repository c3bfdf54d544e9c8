// How quickly the page answers with 200,000 samples open, and where the time to open them goes.
// Unless it is given a profile, it goes on to ranges of time.
//
//   node e2e/bench/interaction.mjs [PROFILE]
import { idle, open, quantile, report, serviceProfile, withPage } from "../lib/bench.mjs";
import { measureRanges, timedRecording } from "../lib/range-bench.mjs";

/** Runs in the page: the main thread's time for each of 120 events, from dispatch to the end of the frame that shows it. */
async function frameCosts(gesture) {
  const canvas = document.querySelector("canvas[data-flame]");
  const { left, top, width } = canvas.getBoundingClientRect();
  const common = { bubbles: true, cancelable: true, clientX: left + width / 3, clientY: top + 100 };
  const events = {
    hover: (i) =>
      new PointerEvent("pointermove", {
        ...common,
        clientX: left + ((i * 37) % width),
        clientY: top + 5 + (i % 12) * 20,
      }),
    zoom: (i) => new WheelEvent("wheel", { ...common, ctrlKey: true, deltaY: i < 75 ? -4 : 4 }),
    pan: (i) => new WheelEvent("wheel", { ...common, deltaX: i < 60 ? 25 : -25 }),
  };
  const channel = new MessageChannel();
  const nextTask = () =>
    new Promise((done) => {
      channel.port1.onmessage = done;
      channel.port2.postMessage(null);
    });
  const costs = [];
  for (let i = 0; i < 120; i++) {
    const frameStart = new Promise((done) => requestAnimationFrame(() => done(performance.now())));
    const began = performance.now();
    canvas.dispatchEvent(events[gesture](i));
    await Promise.resolve(); // the components render in a microtask
    const handling = performance.now() - began;
    const started = await frameStart;
    await nextTask();
    costs.push(handling + performance.now() - started);
  }
  return costs;
}

/** The milliseconds from an action to the first paint after the core has answered it. */
async function answerTime(page, op, act, argument) {
  await idle(page);
  await page.evaluate(() => {
    log.requests = [];
  });
  const began = await page.evaluate(`(began => ((${act})(${JSON.stringify(argument)}), began))(performance.now())`);
  const painted = (wanted) => log.paints.find((at) => at > log.requests.find((r) => r.op === wanted)?.answered);
  return (await (await page.waitForFunction(painted, op, { polling: 200 })).jsonValue()) - began;
}

const press = (key) => dispatchEvent(new KeyboardEvent("keydown", { key }));

function type(text) {
  const input = document.querySelector("input[type=search]");
  input.value = text;
  input.dispatchEvent(new Event("input"));
}

function nextSampleType() {
  const select = document.querySelector("[aria-label='Sample type']");
  select.selectedIndex = (select.selectedIndex + 1) % select.length;
  select.dispatchEvent(new Event("change"));
}

const profile = process.argv[2] ?? serviceProfile(200_000);
await withPage(async (page) => {
  const longest = () => page.evaluate(() => Math.max(0, ...log.longTasks.splice(0).map((task) => task.duration)));
  await page.waitForTimeout(100); // long tasks are reported a moment after they end
  report("longest task over 50 ms (0: none), as the page starts", await longest(), "ms");
  report("open, to the painted graph", await open(page, [profile]), "ms");
  await idle(page);
  const timeline = await page.evaluate(() => {
    const since = (at) => Math.round(at - performance.getEntriesByName("chosen")[0].startTime);
    return log.requests.map((r) => `${r.op} ${since(r.sent)}–${since(r.answered)}`);
  });
  console.log(`  requests, in ms: ${timeline.join(", ")}`);
  report("longest task over 50 ms (0: none), on opening", await longest(), "ms", 50);

  for (const gesture of ["hover", "zoom", "pan"]) {
    report(`${gesture}, 95th percentile`, quantile(await page.evaluate(frameCosts, gesture), 0.95), "ms", 16);
  }
  await idle(page);
  await page.evaluate(press, "0");

  const median = async (name, once) => {
    const times = [];
    for (let i = 0; i < 5; i++) times.push(await once(i));
    report(`${name}, median of 5`, quantile(times, 0.5), "ms", 200);
  };
  await median("search", (i) => answerTime(page, "search", type, `method${i + 1}`));
  await page.evaluate(type, "");
  await median("invert", () => answerTime(page, "flame", press, "i"));
  await page.evaluate(press, "i");
  await median("change of sample type", () => answerTime(page, "flame", nextSampleType));
  for (const [name, key] of Object.entries({ focus: "f", ignore: "x", hide: "h", "show from": "r" })) {
    await median(`filter: ${name} a frame of the hottest path`, async (i) => {
      await idle(page);
      await page.locator("[aria-label='Hottest path'] button").nth(i).dispatchEvent("click");
      const time = await answerTime(page, "flame", press, key);
      await page.goBack();
      await page.locator("[aria-label='Clear the selection']").dispatchEvent("click");
      return time;
    });
  }

  await idle(page);
  report("longest task over 50 ms (0: none), in all of those", await longest(), "ms", 50);
  const burst = `log.requests = []; for (let i = 0; i < 30; i++) (${type})("type" + i)`;
  await page.evaluate(burst);
  await idle(page);
  report(
    "searches computed for a burst of 30 keys",
    await page.evaluate(() => log.requests.filter((r) => r.op === "search").length),
    "",
    2,
  );
  await longest(); // the burst was one task of this script's
  await page.evaluate(press, "d");
  await page.waitForSelector(".graph-node");
  await idle(page);
  report("the same, on opening the call graph", await longest(), "ms", 50);
  await page.evaluate(press, "g");
  await idle(page);
  await longest();
  const make = async (format) => {
    const began = performance.now();
    await (format === "link" ? window.trueflame.link() : window.trueflame.export(format));
    return performance.now() - began;
  };
  for (const format of ["svg", "png", "link", "html"]) {
    const once = () => page.evaluate(make, format);
    // The other two miss the goal of 200 ms. See docs/performance.md.
    if (["svg", "png"].includes(format)) await median(`export: ${format}`, once);
    else for (const time of ["first", "second"]) report(`export: ${format}, the ${time} time`, await once(), "ms");
    await idle(page);
    report("  its longest task over 50 ms (0: none)", await longest(), "ms", 50);
  }
});

if (!process.argv[2]) {
  const files = timedRecording();
  await withPage((page, browser) => measureRanges(page, browser, files));
}
