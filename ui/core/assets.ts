// Where the page's parts come from: a host, or the one HTML file that holds them all.
import { fetchAsset } from "./download";

export type CoreKind = "first" | "whole";

/** The scripts of workers: that of the core and its inflaters, and that which lays out call graphs. */
type Script = "worker" | "layout";

/** Filled in by scripts/site.mjs. */
declare const BUILD: string;
const build: {
  version: string;
  siteUrl: string;
  paths: { first: string; whole: string; worker: string; layout: string; viewer: string } | null;
} = JSON.parse(BUILD);

export const version: string = build.version;

/** The public address that links point to; empty if the build was given none. */
export const siteUrl: string = build.siteUrl;

/** Whether this page is an exported HTML file, which has no examples and no network. */
export const standalone: boolean = build.paths === null;

/** An exported file as it was before anything was drawn, for exporting it again. */
const pristine = standalone ? (document.documentElement.cloneNode(true) as HTMLElement) : null;

/** Resolves a path in the site, such as "examples/cpu.pprof". */
export function assetUrl(path: string): string {
  return new URL(path, document.baseURI).href;
}

/** Returns a part of an exported file; "data" is what a link has in its fragment. */
export function embedded(part: Script | "core" | "data"): string {
  return document.getElementById(`trueflame-${part}`)?.textContent ?? "";
}

/** What app/early.ts has begun before the page's own script has arrived. Whoever takes a part removes it. */
export interface Early {
  kind: CoreKind;
  module?: Promise<WebAssembly.Module>;
  worker?: Worker;
}

export const early: Early = Reflect.get(globalThis, "trueflameEarly") ?? { kind: "whole" };

const workerUrls: Partial<Record<Script, string>> = {};

export function startWorker(script: Script): Worker {
  const begun = script === "worker" && early.worker;
  if (begun) {
    early.worker = undefined;
    return begun;
  }
  workerUrls[script] ??= build.paths
    ? assetUrl(build.paths[script])
    : URL.createObjectURL(
        new Blob([Uint8Array.from(atob(embedded(script)), (c) => c.charCodeAt(0))], { type: "text/javascript" }),
      );
  return new Worker(workerUrls[script]);
}

/** A core's bytes. An exported file has only the whole one. */
export async function fetchCore(kind: CoreKind): Promise<Response> {
  if (build.paths) return fetchAsset(build.paths[kind]);
  const gzipped = await fetch(`data:;base64,${embedded("core")}`);
  return new Response(gzipped.body?.pipeThrough(new DecompressionStream("gzip")));
}

/** The viewer as one HTML file, with a comment in each of its slots for the core and the data. */
export async function viewerTemplate(): Promise<string> {
  if (build.paths) return (await fetchAsset(build.paths.viewer)).text();
  for (const slot of ["core", "data"])
    pristine?.querySelector(`#trueflame-${slot}`)?.replaceChildren(new Comment(slot));
  return `<!doctype html>\n${pristine?.outerHTML}`;
}
