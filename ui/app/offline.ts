import { computed, effect, signal } from "@preact/signals";
import { assetUrl } from "../core/assets";
import { ensureStarted, preparing, unanswered } from "../core/client";
import { upToDate } from "../state/answers";
import { profiles } from "../state/workspace";
import { idleLock } from "./idleLock";

/** How long the page must have had nothing to do before the copy is begun, or goes on. */
const idleTime = 3000;

const working = computed(
  () => unanswered.value > 0 || preparing.value || (profiles.value.length > 0 && !upToDate.value),
);

/** Installing downloads the whole site, so it happens only while nothing is loading. */
export function installOfflineCopy(): void {
  if (!navigator.serviceWorker) return; // as on plain http, where the page works without it
  const starting = signal(true);
  void ensureStarted()
    .catch(() => {})
    .then(() => {
      starting.value = false;
    });
  let timer: number | undefined;
  let isRegistered = false;
  let release: (() => void) | undefined;
  const onIdle = (): void => {
    release?.();
    release = undefined;
    if (!isRegistered) navigator.serviceWorker.register(assetUrl("sw.js")).catch(() => {});
    isRegistered = true;
  };
  effect(() => {
    clearTimeout(timer);
    if (!starting.value && !working.value) {
      timer = setTimeout(onIdle, idleTime);
    } else if (!release) {
      const held = new Promise<void>((resolve) => {
        release = resolve;
      });
      navigator.locks.request(idleLock, { steal: true }, () => held).catch(() => {}); // another tab may take it in turn
    }
  });
}
