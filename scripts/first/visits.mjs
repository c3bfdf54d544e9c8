// The visits that the first core must be able to serve, with the requests in firstOps of wasm/service/protocol.go.
// Each function that they do not run is left out of it.
import fs from "node:fs";
import { blobOf } from "./host.mjs";

/** @typedef {import("./host.mjs").Call} Call */
/** @typedef {{ version: string, data: string, view: object }} Link */

const [before, after] = ["before", "after"].map((name) => `static/examples/logs/${name}.pprof`);
const samples = fs.readdirSync("scripts/first/testdata").filter((name) => name.endsWith(".pprof"));
const hosted = [
  before,
  after,
  "static/examples/neon/cpu.pprof",
  ...samples.sort().map((name) => `scripts/first/testdata/${name}`),
];

const comparison = { profiles: [1], base: [0], panel: "changes" };
const filters = ["focus", "ignore", "hide"].map((kind, i) => ({
  kind,
  pattern: ["main.main", "runtime.memmove", "runtime.mallocgc"][i],
}));
const place = { selected: "main.main", box: { depth: 2, at: 0.5 }, zoom: { from: 0.1, to: 0.9, depth: 1 } };

/** What senders had open, and their views. Each is sent whole, and shortened. */
const shared = [
  [[before], {}],
  [[before, "static/examples/logs/logs.gz"], place],
  [[before], { inverted: true, search: "parse" }],
  [[before], { filters }],
  [[before, after], comparison],
  [[before, after], { ...comparison, per: "operation", operations: [7], baseOperations: [5] }],
  ...samples.map((name) => [[`scripts/first/testdata/${name}`], {}]),
  ...[
    ["render/cpu.prof", "render/render.gz"],
    ["render/cpu.prof", "render/later/render.gz"],
    ["neon/cpu.pprof", "neon/neon.gz"],
    ["stall/perf.data.gz", "stall/store.gz"],
  ].map((names) => [names.map((name) => `static/examples/${name}`), {}]),
];

/** @type {(call: Call) => Promise<Link[]>} */
export async function makeLinks(call) {
  const links = [];
  for (const [paths, view] of shared) {
    const files = paths.map((name) => ({ name, key: name, blob: blobOf(fs.readFileSync(name)) }));
    await call("open", { replace: true }, files);
    for (const maxLength of [0, 3500]) {
      const { url } = await call("link", { view, options: { maxLength } });
      const fragment = new URLSearchParams(url.slice(1));
      links.push({
        version: fragment.get("v"),
        data: fragment.get("data"),
        view: JSON.parse(fragment.get("view") ?? "{}"),
      });
    }
  }
  return links;
}

/** @type {(call: Call, view: object) => Promise<void>} Asks what the page does for its graph, the trust bar and the first panel. */
async function show(call, view) {
  const { profiles = [0], base = [] } = view;
  await call("checks", { profiles, base });
  for (const op of ["summary", "flame", ...(view.search ? ["search"] : []), "detail", "table"])
    await call(op, { view, limit: 10, tree: "main", window: { from: 0, to: 1, minWidth: 0.0007 } });
  // The page cancels a question when it has a newer one.
  for (const op of ["flame", "table"])
    await call(op, { view: { ...view, inverted: !view.inverted }, window: { to: 1 } }, [], true).catch(() => {});
  await call("flame", { view, tree: "main", window: { from: 0.25, to: 0.5, minWidth: 0.0002 } });
}

/** @type {(call: Call) => Promise<void>} Takes the first steps that a visitor might, while the whole core is on its way. */
async function explore(call) {
  const steps = [{}, place, { filters: filters.slice(0, 1) }, { inverted: true }, { search: "server" }, { filters }];
  for (const view of steps) await show(call, view);
}

/** @type {(call: Call, paths: string[]) => Promise<void>} */
async function openHosted(call, paths) {
  const files = [];
  for (const path of paths) {
    const [file] = (await call("download", { url: `http://host:80/${path}` })).files;
    files.push({ ...file, key: path, inFolder: false });
  }
  await call("open", { replace: paths.length === 1, inView: [] }, files);
}

/** @type {(links: Link[]) => ((call: Call) => Promise<void>)[]} Each needs a core of its own, since some code runs only the first time. */
export const visitsOf = (links) => [
  ...hosted.map((path) => (call) => openHosted(call, [path]).then(() => explore(call))),
  (call) => openHosted(call, [before, after]).then(() => show(call, { profiles: [1], base: [0] })),
  ...links.map(
    ({ view, ...link }) =>
      (call) =>
        call("openLink", link).then(() => show(call, view)),
  ),
];
