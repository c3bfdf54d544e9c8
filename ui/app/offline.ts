import { effect } from "@preact/signals";
import { assetUrl } from "../core/assets";
import { ensureStarted } from "../core/client";
import { activity } from "../state/activity";
import { upToDate } from "../state/answers";
import { profiles } from "../state/workspace";

const idleTime = 3000;

/** Installing downloads the whole site, so it waits for a moment when nothing is loading. */
export async function installOfflineCopy(): Promise<void> {
  await ensureStarted().catch(() => {}); // the core is part of what is loading
  let timer: number | undefined;
  const stop = effect(() => {
    clearTimeout(timer);
    if (activity.value || (profiles.value.length && !upToDate.value)) return;
    timer = setTimeout(() => {
      stop();
      // It is refused on plain http, and the page works without it.
      navigator.serviceWorker?.register(assetUrl("sw.js")).catch(() => {});
    }, idleTime);
  });
}
