// The link, if any, that the open profiles came from.
import { signal } from "@preact/signals";
import type { LinkData, OpenedLink } from "../share/requests";
import { view } from "./view";
import { change } from "./workspace";

export const linked = signal<OpenedLink | null>(null);

export function linkIn(fragment: URLSearchParams): LinkData {
  return { version: fragment.get("v") ?? "", data: fragment.get("data") ?? "", sampleType: view.peek().sampleType };
}

export async function openLink(link: LinkData): Promise<void> {
  const apply = (opened: OpenedLink): void => {
    linked.value = opened;
  };
  await change("openLink", link, { label: "Opening the link", apply });
}
