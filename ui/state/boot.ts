// Opens what the address names: a link, hosted files, or what this tab had before a reload.
import { effect } from "@preact/signals";
import { assetUrl, embedded, standalone } from "../core/assets";
import { call, journal } from "../core/client";
import { canonical } from "../core/view";
import { upToDate } from "./answers";
import { showError } from "./errors";
import { readFragment, writeFragment } from "./fragment";
import { linkIn, openLink } from "./link";
import { keepSaving, restore, tabSession } from "./session";
import { readSetting, writeSetting } from "./settings";
import { setView } from "./view";
import { activity, profiles } from "./workspace";

const roles = ["profile", "base", "binary"] as const;
const sourceNames = ["data", ...roles];

/** The parameters that name data, as one comparable string. */
function sourceOf(fragment: URLSearchParams): string {
  return new URLSearchParams([...fragment].filter(([name]) => sourceNames.includes(name))).toString();
}

async function openHosted(fragment: URLSearchParams): Promise<void> {
  const { mayFetch, openAddresses, parseAddress } = await import("./urls");
  const addresses = roles.flatMap((role) => fragment.getAll(role).map((text) => parseAddress(role, text)));
  if (await mayFetch(addresses)) await openAddresses(addresses, fragment.has("view") || fragment.has("base"));
}

function openExported(fragment: URLSearchParams): Promise<void> {
  const own = new URLSearchParams(embedded("data"));
  if (!fragment.has("view")) setView(canonical(JSON.parse(own.get("view") ?? "{}")), "replace");
  return openLink(linkIn(own));
}

async function openFragment(fragment: URLSearchParams): Promise<void> {
  if (standalone) return fragment.has("data") ? openLink(linkIn(fragment)) : openExported(fragment);
  const source = sourceOf(fragment);
  const [navigation] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
  const returning = navigation?.type !== "navigate";
  // A live server's address is not fetched again: that would record another profile.
  const same = !source || source === readSetting("session", "source");
  if (returning && same && tabSession() && (await restore(tabSession(), false))) return;
  writeSetting("session", "session", "");
  writeSetting("session", "source", source);
  if (fragment.has("data")) return openLink(linkIn(fragment));
  if (source) return openHosted(fragment);
  if (!fragment.has("v")) return;
  throw new Error(
    returning
      ? "What was open could not be kept in the browser's storage. Open the files again."
      : "This address holds a view but no profile: it was cut short, or copied from the address bar. Ask for a link made with Share.",
  );
}

/** The address stops naming the data once it no longer tells what is open, lest it be copied as a link. */
function dropSourceOnChange(): void {
  const opened = journal.value;
  const stop = effect(() => {
    if (journal.value === opened) return;
    writeFragment(Object.fromEntries(sourceNames.map((name) => [name, null])), "replace");
    stop();
  });
}

/** Following another link in this tab loads the page anew, unless the link is broken. */
function followOtherLinks(current: string): void {
  // Back can lead to the link that this tab began with, and should then only undo a step of the view.
  let followed = false;
  (window as { navigation?: EventTarget }).navigation?.addEventListener("navigate", (event) => {
    followed = "navigationType" in event && event.navigationType !== "traverse";
  });
  addEventListener("hashchange", async ({ oldURL }) => {
    const fragment = readFragment();
    const source = sourceOf(fragment);
    if (!source || (source === current && !followed && profiles.value.length)) return;
    try {
      if (fragment.has("data")) await call("checkLink", linkIn(fragment));
      writeSetting("session", "source", "");
      location.reload();
    } catch (error) {
      showError(error);
      history.replaceState(null, "", oldURL);
      dispatchEvent(new PopStateEvent("popstate"));
    }
  });
}

/** Installing downloads the whole site, so it waits for a moment when nothing is loading. */
function installOfflineCopy(): void {
  let timer: number | undefined;
  const stop = effect(() => {
    clearTimeout(timer);
    if (activity.value || (profiles.value.length && !upToDate.value)) return;
    timer = setTimeout(() => {
      stop();
      // It is refused on plain http, and the page works without it.
      navigator.serviceWorker?.register(assetUrl("sw.js")).catch(() => {});
    }, 3000);
  });
}

export function boot(): void {
  const fragment = readFragment();
  followOtherLinks(sourceOf(fragment) || readSetting("session", "source"));
  if (!standalone) {
    keepSaving();
    installOfflineCopy();
  }
  openFragment(fragment).catch(showError).then(dropSourceOnChange);
}
