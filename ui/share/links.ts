import { siteUrl, standalone, version } from "../core/assets";
import { call } from "../core/client";
import type { Contents, Link } from "../core/protocol";
import { view } from "../state/view";
import { audited } from "../state/workspace";

export interface LinkChoices extends Contents {
  maxLength: number;
  /** Whether the link opens in this build, whatever is deployed later. */
  pinned: boolean;
}

export const defaultChoices: LinkChoices = {
  lines: false,
  paths: false,
  labels: false,
  maxLength: 65_000,
  pinned: false,
};

/** The page that links open in. */
const site = new URL(siteUrl || location.href.replace(/[?#].*/, ""));

/** An exported file has no versions beside it, and a page under v/ is pinned already. */
export const canPin: boolean = siteUrl ? true : !standalone && !site.pathname.includes(`/v/${version}/`);

/** Whether links can be opened only on this machine. */
export const siteIsLocal: boolean =
  site.protocol === "file:" || /^(127(\.\d+){3}|0\.0\.0\.0|\[::1\]|(.+\.)?localhost)$/.test(site.hostname);

export async function makeLink(choices: LinkChoices, signal?: AbortSignal): Promise<Link> {
  await audited();
  const { pinned, ...options } = choices;
  const folder = site.href.replace(/\/(index\.html)?$/, "");
  const address = pinned ? `${folder}/v/${version}/` : site.href;
  return call("link", { view: view.value, options: { ...options, site: address } }, { signal });
}
