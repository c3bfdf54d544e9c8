// Opening profiles and binaries by their addresses, and asking servers for symbols.
import { signal } from "@preact/signals";
import { prefetch } from "../core/client";
import type { View } from "../core/protocol";
import type { Input } from "../worker/messages";
import { callVisibly } from "./activity";
import { corsAdvice, quoted } from "./advice";
import { clearErrors, showError } from "./errors";
import { openOnFirstPanel } from "./firstPanel";
import { addFiles, toInput } from "./open";
import { eachAddress, withoutPassword } from "./passwords";
import { setView, view } from "./view";
import { change, type Snapshot } from "./workspace";

const roles = ["profile", "base", "binary"] as const;

export interface Address {
  role: (typeof roles)[number];
  url: URL;
}

export function parseAddress(role: Address["role"], text: string): Address {
  const url = URL.canParse(text, location.href) ? new URL(text, location.href) : null;
  if (!url || !["http:", "https:"].includes(url.protocol))
    throw new Error(`${withoutPassword(text)} is not an http or https address.`);
  return { role, url };
}

export function addressesIn(fragment: URLSearchParams): Address[] {
  return roles.flatMap((role) => fragment.getAll(role).map((text) => parseAddress(role, text)));
}

/** The addresses of other sites that a link wants fetched, as they may be shown, while the user has yet to answer. */
export const fetchRequest = signal<{ urls: URL[]; answer: (yes: boolean) => void } | null>(null);

export function answerFetchRequest(yes: boolean): void {
  fetchRequest.value?.answer(yes);
  fetchRequest.value = null;
}

/** Asks before a link makes the browser contact another origin. */
export async function mayFetch(addresses: Address[]): Promise<boolean> {
  const elsewhere = addresses.filter(({ url }) => url.origin !== location.origin);
  const urls = elsewhere.map(({ url }) => new URL(withoutPassword(url.href)));
  if (!urls.length) return true;
  return new Promise((answer) => {
    fetchRequest.value = { urls, answer };
  });
}

function commandFor(addresses: Address[]): string {
  const words = addresses.map(
    ({ role, url }) => (role === "base" ? "--base " : "") + quoted(withoutPassword(url.href)),
  );
  return ["trueflame open", ...words].join(" ");
}

interface Downloads {
  /** The address of each file, by its key. */
  addressOf: Map<string, Address & { isProfiler: boolean }>;
  inputs: Input[];
  problems: string[];
}

/** Any other address may be a profiler's, which records anew for each request. */
const namesFile = (url: URL): boolean => !url.search && /\.[^/]+$/.test(url.pathname);

async function download(addresses: Address[]): Promise<Downloads> {
  const downloads: Downloads = { addressOf: new Map(), inputs: [], problems: [] };
  // Only the site's own files are fetched ahead. Two recordings of a live server at once would disturb each other.
  for (const { url } of addresses) if (url.origin === location.origin && namesFile(url)) prefetch(url.href);
  for (const address of addresses) {
    const { host, href } = address.url;
    const options = { mustNotRepeat: !namesFile(address.url) };
    const fetched = await callVisibly(`Fetching from ${host}`, "download", { url: href }, options);
    for (const input of fetched.files.map(toInput)) {
      downloads.inputs.push(input);
      downloads.addressOf.set(input.key, { ...address, isProfiler: fetched.isProfiler });
    }
    downloads.problems.push(...fetched.problems);
    if (fetched.unreachable) downloads.problems.push(corsAdvice, commandFor(addresses));
  }
  return downloads;
}

/** For addresses that a link names: they replace what is open, and have the link's view. */
export interface AsLinked {
  view: View;
  enter: (before: Snapshot) => void;
}

/** Fetches and opens what it can, as one drop. */
export async function openAddresses(addresses: Address[], linked?: AsLinked): Promise<void> {
  clearErrors();
  const { addressOf, inputs, problems } = await download(addresses);
  const added = await addFiles(inputs, {
    replace: linked?.enter,
    chooseView(profiles) {
      const isBase = (input: string): boolean => addressOf.get(input)?.role === "base";
      const base = profiles.filter((p) => isBase(p.input)).map((p) => p.id);
      const shown = profiles.filter((p) => !isBase(p.input)).map((p) => p.id);
      if (base.length && shown.length && !view.value.base)
        setView({ ...view.value, profiles: shown.slice(0, 1), base }, "replace");
      const hasView = Object.keys(linked?.view ?? {}).length > 0;
      if (base.length && !hasView) openOnFirstPanel();
      return base.length > 0 || hasView;
    },
  });
  for (const problem of problems) showError(problem);
  // A server is asked only for what the binaries left unnamed.
  for (const [key, { url, isProfiler }] of addressOf) {
    const profiles = added.filter((p) => p.input === key).map((p) => p.id);
    if (isProfiler && profiles.length)
      await change("askNames", () => ({ url: url.href, profiles }), { label: "Naming frames" });
  }
}

/** Typing an address is consent to fetch it. */
export function openTypedAddress(text: string): Promise<void> {
  return openAddresses([parseAddress("profile", text.includes("://") ? text : `http://${text}`)]);
}

export async function askDebuginfod(servers: string): Promise<void> {
  clearErrors();
  const fetched = await callVisibly("Asking debuginfod", "debuginfod", { servers });
  await addFiles(fetched.files.map(toInput));
  for (const problem of fetched.problems) showError(problem);
  if (!fetched.unreachable) return;
  showError(corsAdvice);
  showError(`DEBUGINFOD_URLS=${quoted(eachAddress(servers, withoutPassword))} trueflame open --debuginfod PROFILE`);
}
