// Opening profiles and binaries by their addresses.
import { render } from "preact";
import { takeOver } from "../share/handover";
import { callVisibly } from "../share/requests";
import { Dialog } from "../widgets/Dialog";
import type { Input } from "../worker/protocol";
import { corsAdvice, quoted } from "./advice";
import { showError } from "./errors";
import { openFiles } from "./open";
import { setView, view } from "./view";
import { change } from "./workspace";

export interface Address {
  role: "profile" | "base" | "binary";
  url: URL;
}

export function parseAddress(role: Address["role"], text: string): Address {
  const url = URL.canParse(text, location.href) ? new URL(text, location.href) : null;
  if (!url || !["http:", "https:"].includes(url.protocol)) throw new Error(`${text} is not an http or https address.`);
  return { role, url };
}

/** Asks before a link makes the browser contact another origin. */
export function mayFetch(addresses: Address[]): Promise<boolean> {
  const foreign = addresses.filter(({ url }) => url.origin !== location.origin);
  if (!foreign.length) return Promise.resolve(true);
  const root = document.body.appendChild(document.createElement("div"));
  return new Promise((resolve) => {
    const answer = (yes: boolean) => (): void => {
      resolve(yes);
      render(null, root);
      root.remove();
    };
    render(
      <Dialog title="Fetch from another site?" onClose={answer(false)}>
        <div class="dialog-form">
          <p>This link opens files from {[...new Set(foreign.map(({ url }) => url.host))].join(" and ")}:</p>
          <ul class="address-list mono">
            {foreign.map(({ url }) => (
              <li key={url.href}>{url.href}</li>
            ))}
          </ul>
          <p class="muted">
            The server will see your IP address. A live profiler is also asked to name the addresses in its profile.
          </p>
          <div class="row">
            <button type="button" class="button" onClick={answer(false)}>
              Cancel
            </button>
            <button type="button" class="button primary" onClick={answer(true)}>
              Fetch
            </button>
          </div>
        </div>
      </Dialog>,
      root,
    );
  });
}

function commandFor(addresses: Address[]): string {
  return [
    "trueflame open",
    ...addresses.map(({ role, url }) => (role === "base" ? "--base " : "") + quoted(url.href)),
  ].join(" ");
}

/** A server is asked only for what the binaries left unnamed. */
async function nameFrames(url: URL, profiles: number[]): Promise<void> {
  const { names, problem } = await callVisibly("Naming frames", "askNames", { url: url.href, profiles });
  if (names) await change("applyNames", { profiles, names }, { label: "Naming frames" });
  if (problem) showError(`Some frames have no name: ${problem}`);
}

/** Fetches and opens what it can. With keepView, the view is one that came with the addresses. */
export async function openAddresses(addresses: Address[], keepView: boolean): Promise<void> {
  const arrived: (Address & { inputs: Input[] })[] = [];
  const problems: string[] = [];
  for (const address of addresses) {
    const fetched = await callVisibly(`Fetching from ${address.url.host}`, "download", { url: address.url.href });
    arrived.push({ ...address, inputs: fetched.files.map(takeOver) });
    problems.push(...fetched.problems);
    if (fetched.unreachable) problems.push(corsAdvice, commandFor(addresses));
  }
  // All are queued at once, so that the first flame graph has every binary. Each is opened alone, to learn its profiles.

  const opened = await Promise.all(arrived.map(({ inputs }) => openFiles(inputs, { keepView })));
  const base = opened.filter((_, i) => arrived[i].role === "base").flat();
  const shown = opened.filter((_, i) => arrived[i].role !== "base").flat();
  if (base.length && shown.length && !view.value.base)
    setView({ ...view.value, profiles: shown.slice(0, 1), base }, "replace");
  for (const problem of problems) showError(problem);
  for (const [i, profiles] of opened.entries()) {
    if (profiles.length) await nameFrames(arrived[i].url, profiles);
  }
}
