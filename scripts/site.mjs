// Builds dist/site from the UI, the two cores and Go's wasm_exec.js, and copies it to where the CLI embeds it.
//
//   VERSION=… SITE_URL=… BROTLI_QUALITY=… node scripts/site.mjs FIRST_CORE.wasm WHOLE_CORE.wasm WASM_EXEC.js
import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import zlib from "node:zlib";
import * as esbuild from "esbuild";

const [firstCorePath, wholeCorePath, wasmExecPath] = process.argv.slice(2);
const { VERSION: version = "dev", SITE_URL: siteUrl = "", BROTLI_QUALITY: quality = "6" } = process.env;
const entryPoint = "ui/app/main.tsx";
const out = "dist/site";
const embedded = "internal/site/files";

if (!/^\w[\w.+-]*$/.test(version)) throw new Error(`VERSION cannot name a folder: ${version}`);
if (siteUrl && !/^https?:\/\/[^\s#?']+$/.test(siteUrl))
  throw new Error(`SITE_URL is no plain http(s) address: ${siteUrl}`);

/** @type {Map<string, string | Uint8Array>} The site, by path. */
const files = new Map();

/** @type {(data: string | Uint8Array, encoding: "hex" | "base64") => string} */
const sha256 = (data, encoding) => createHash("sha256").update(data).digest(encoding);

/** @type {(name: string, data: string | Uint8Array) => string} Adds an asset under a content-hashed name. */
function addAsset(name, data) {
  const { name: stem, ext } = path.parse(name);
  const hashed = `assets/${stem}-${sha256(data, "hex").slice(0, 10)}${ext}`;
  files.set(hashed, data);
  return hashed;
}

/** @type {(entry: string, options: esbuild.BuildOptions) => Promise<esbuild.BuildResult>} */
const bundle = (entry, options) =>
  esbuild.build({
    entryPoints: [entry],
    outdir: `${out}/assets`,
    bundle: true,
    minify: true,
    write: false,
    format: "iife",
    target: "es2022",
    jsx: "automatic",
    jsxImportSource: "preact",
    loader: { ".svg": "dataurl", ".png": "dataurl", ".woff2": "dataurl" },
    logLevel: "warning",
    ...options,
  });

/** @type {(result: esbuild.BuildResult, ext: string) => string} */
const textOf = (result, ext) => result.outputFiles.find((file) => file.path.endsWith(ext))?.text ?? "";

/** @type {(policy: Record<string, string>, head: string, body: string) => string} */
function page(policy, head, body) {
  const directives = {
    "default-src": "'none'",
    "img-src": "'self' data: blob:",
    "font-src": "data:",
    "base-uri": "'none'",
    "form-action": "'none'",
    ...policy,
  };
  const csp = Object.entries(directives).map((directive) => directive.join(" "));
  const icon = fs.readFileSync("static/icon.svg", "base64");
  const common = `<meta http-equiv="Content-Security-Policy" content="${csp.join("; ")}">
<meta name="referrer" content="no-referrer">
<link rel="icon" href="data:image/svg+xml;base64,${icon}">`;
  return fs
    .readFileSync("index.html", "utf8")
    .replace(/<!--(head|body)-->/g, (_, slot) => (slot === "head" ? `${common}\n${head}` : body));
}

/** @type {(build: object) => esbuild.BuildOptions["define"]} The BUILD constant of ui/core/assets.ts. An object would become a file of its own. */
const define = (build) => ({ BUILD: JSON.stringify(JSON.stringify({ version, siteUrl, ...build })) });

/** @type {(worker: string, layout: string) => Promise<string>} The viewer as one file. An export fills its two empty slots. */
async function standalonePage(worker, layout) {
  const result = await bundle(entryPoint, {
    define: define({ paths: null }),
    // An export holds no sources, so it never asks for this.
    external: ["*/syntax/colouring"],
  });
  const script = textOf(result, ".js");
  const style = textOf(result, ".css");
  // esbuild escapes "</script". The other way out of a script element starts like this.
  if (script.includes("<!--")) throw new Error("the bundle cannot be inlined: it holds an HTML comment");
  return page(
    {
      "script-src": `'sha256-${sha256(script, "base64")}' 'wasm-unsafe-eval'`,
      "style-src": `'sha256-${sha256(style, "base64")}'`,
      "worker-src": "blob:",
      "connect-src": "data: blob:",
    },
    `<style>${style}</style>`,
    `<script type="text/plain" id="trueflame-worker">${Buffer.from(worker).toString("base64")}</script>
<script type="text/plain" id="trueflame-layout">${Buffer.from(layout).toString("base64")}</script>
<script type="text/plain" id="trueflame-core"><!--core--></script>
<script type="text/plain" id="trueflame-data"><!--data--></script>
<script>${script}</script>`,
  );
}

/** @type {(bundled: string[]) => string} The licence of each npm package that has code in a bundle. */
function licenses(bundled) {
  const folders = bundled.flatMap((input) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(input)?.[0] ?? []);
  const notice = (folder) => {
    const { name, version } = JSON.parse(fs.readFileSync(`${folder}/package.json`, "utf8"));
    return `${name} ${version}\n\n${fs.readFileSync(`${folder}/LICENSE`, "utf8")}`;
  };
  return [...new Set(folders)].sort().map(notice).join("\n\n");
}

/**
 * Has every part of the page that is imported on demand come from one module, except for the languages of source.
 * esbuild makes a file of the code that each set of such parts shares, and a first visit would wait for forty.
 * That module imports the entry too. So all that the page starts with is shared, and is one file.
 * @type {() => Promise<esbuild.Plugin>}
 */
async function oneModuleForLater() {
  const { inputs } = (await bundle(entryPoint, { metafile: true, external: ["./languages"] })).metafile;
  const parts = Object.values(inputs).flatMap(({ imports }) => imports.filter(({ kind }) => kind === "dynamic-import"));
  const contents = [`import "./${entryPoint}";`, ...parts.map((part) => `export * from "./${part.path}";`)].join("\n");
  return {
    name: "later",
    setup(build) {
      build.onResolve({ filter: /^\./ }, ({ kind, path: written }) =>
        kind === "dynamic-import" && parts.some((part) => part.original === written)
          ? { path: "later", namespace: "later" }
          : undefined,
      );
      build.onLoad({ filter: /./, namespace: "later" }, () => ({ contents, resolveDir: "." }));
    },
  };
}

/** Has Chromium compile all of a script as it arrives, on another thread. Otherwise the page's own compiles each function at its first call. */
const compileAtOnce = "//# allFunctionsCalledOnLoad\n";

/** @type {(paths: Record<string, string>, layoutBundle: esbuild.BuildResult) => Promise<string>} */
async function hostedPage(paths, layoutBundle) {
  const result = await bundle(entryPoint, {
    plugins: [await oneModuleForLater()],
    define: define({ paths }),
    format: "esm",
    splitting: true,
    metafile: true,
    entryNames: "[name]-[hash]",
    chunkNames: "[name]-[hash]",
  });
  const [stub, entry] = Object.entries(result.metafile.outputs).find(([, o]) => o.entryPoint === entryPoint);
  if (entry.imports.length !== 1) throw new Error("the page's code is not in one file");
  /** @type {(file: string) => string} */
  const relative = (file) => path.relative(out, file).replaceAll(path.sep, "/");
  const [script, style] = [entry.imports[0].path, entry.cssBundle].map(relative);
  for (const file of result.outputFiles) files.set(relative(file.path), file.text);
  files.set(script, compileAtOnce + files.get(script));
  files.delete(relative(stub)); // it only imports the script
  // The entry's style sheet holds those of the chunks too.
  for (const name of files.keys()) if (name.endsWith(".css") && name !== style) files.delete(name);
  files.set("licenses.txt", licenses([result, layoutBundle].flatMap(({ metafile }) => Object.keys(metafile.inputs))));
  const early = textOf(await bundle("ui/app/early.ts", { define: { PATHS: JSON.stringify(paths) } }), ".js");
  return page(
    {
      "script-src": `'self' 'sha256-${sha256(early, "base64")}' 'wasm-unsafe-eval'`,
      "style-src": "'self'",
      "worker-src": "'self'",
      // Profiles and symbols are fetched from addresses that only the user knows.
      "connect-src": "'self' http: https: data: blob:",
    },
    // After the style sheet, the early script would wait for it.
    `<script>${early}</script>\n<link rel="stylesheet" href="${style}">`,
    `<script type="module" src="${script}"></script>`,
  );
}

/** @type {() => Promise<string>} The service worker, which lists every file added so far. */
async function serviceWorker() {
  const stamp = sha256([...files].map(([name, data]) => name + sha256(data, "hex")).join(), "hex").slice(0, 10);
  const manifest = JSON.stringify({ stamp, version, files: [...files.keys()] });
  return textOf(await bundle("ui/app/service-worker.ts", { define: { MANIFEST: manifest } }), ".js");
}

/** @type {(dir: string) => void} */
function writeSite(dir) {
  for (const [name, data] of files) {
    fs.mkdirSync(path.dirname(path.join(dir, name)), { recursive: true });
    fs.writeFileSync(path.join(dir, name), data);
  }
}

const wasmExec = await esbuild.transform(fs.readFileSync(wasmExecPath, "utf8"), { minify: true });
const worker = wasmExec.code + textOf(await bundle("ui/worker/main.ts", {}), ".js");
const layoutBundle = await bundle("ui/worker/layout.ts", { metafile: true });
const layout = textOf(layoutBundle, ".js");
const paths = {
  first: addAsset("first.wasm", fs.readFileSync(firstCorePath)),
  whole: addAsset("whole.wasm", fs.readFileSync(wholeCorePath)),
  worker: addAsset("worker.js", worker),
  layout: addAsset("layout.js", layout),
  // Not ".html", which some hosts rewrite or redirect.
  viewer: addAsset("viewer.txt", await standalonePage(worker, layout)),
};
files.set("index.html", await hostedPage(paths, layoutBundle));
for (const name of fs.existsSync("static/examples") ? fs.readdirSync("static/examples", { recursive: true }) : []) {
  const file = path.join("static/examples", name);
  if (fs.statSync(file).isFile()) files.set(`examples/${name.replaceAll(path.sep, "/")}`, fs.readFileSync(file));
}
files.set("sw.js", await serviceWorker());

for (const name of fs.readdirSync(embedded).filter((name) => name !== ".gitignore")) {
  fs.rmSync(path.join(embedded, name), { recursive: true });
}
writeSite(embedded);

// For hosts that serve NAME.br to a browser that takes Brotli. The page itself never asks for these.
const { BROTLI_PARAM_QUALITY, BROTLI_PARAM_LGWIN } = zlib.constants;
const params = { [BROTLI_PARAM_QUALITY]: Number(quality), [BROTLI_PARAM_LGWIN]: 24 };
for (const [name, data] of [...files].filter(([name]) => name.startsWith("assets/")))
  files.set(`${name}.br`, zlib.brotliCompressSync(data, { params }));
fs.rmSync(out, { recursive: true, force: true });
writeSite(out);
writeSite(`${out}/v/${version}`);
