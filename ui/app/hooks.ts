// window.trueflame, a public interface: add to it, but never change it. docs/guide.md describes it.
import { effect } from "@preact/signals";
import { call } from "../core/client";
import type { Report, TopResult } from "../core/protocol";
import { exportAs, link } from "../share/hooks";
import { upToDate, viewError } from "../state/answers";
import { openFiles } from "../state/open";
import { view } from "../state/view";
import { audited, profiles, settled } from "../state/workspace";

/** A hidden tab paints nothing, so there this does not wait. */
function painted(): Promise<void> {
  let stop: () => void;
  return new Promise<void>((resolve) => {
    stop = effect(() => {
      if (upToDate.value || viewError.value || !profiles.value.length || document.hidden) resolve();
    });
  }).finally(() => stop());
}

export function installHooks(): void {
  const trueflame = {
    async open(files: Iterable<File>): Promise<void> {
      await openFiles(files);
      await settled();
      await painted();
    },
    async report(): Promise<Report> {
      await audited();
      return call("report", {});
    },
    async top(n = 10): Promise<TopResult> {
      await audited(); // until then, the lightest functions may be mangled
      return call("top", { view: view.value, limit: Math.min(Math.floor(n), 2 ** 31) });
    },
    export: (format: string): Promise<Blob> => settled().then(() => exportAs(format)),
    link: (): Promise<string> => settled().then(() => link()),
  };
  Object.assign(window, { trueflame });
}
