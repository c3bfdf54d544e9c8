// The one script within the HTML. It starts on a core and its worker while the page's own script is still on its way.
import type { Early } from "../core/assets";
import { compile, fetchAsset } from "../core/download";
import { idleLock } from "./idleLock";

/** Filled in by scripts/site.mjs. */
declare const PATHS: { first: string; whole: string; worker: string };

const fragment = new URLSearchParams(location.hash.slice(1));
const kind = (fragment.has("data") || fragment.has("profile")) && !fragment.has("binary") ? "first" : "whole";
const module = fetchAsset(PATHS[kind]).then(compile);
module.catch(() => {}); // core/cores.ts reports it
const early: Early = { kind, module, worker: new Worker(PATHS.worker) };
early.worker?.addEventListener("error", () => {
  early.worker = undefined; // the page then starts its own, and reports what goes wrong
});
Object.assign(globalThis, { trueflameEarly: early });
// An earlier visit may have left the offline copy half made. It must wait, until offline.ts takes the lock in turn.
const longestStart = 10_000;
const hold = (): Promise<void> => new Promise((release) => setTimeout(release, longestStart));
navigator.locks?.request(idleLock, { steal: true }, hold).catch(() => {});
