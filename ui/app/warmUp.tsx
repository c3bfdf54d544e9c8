import { effect } from "@preact/signals";
import { render } from "preact";
import { call, ensureStarted } from "../core/client";
import { warmUpPainter } from "../flame/warmUp";
import { activity } from "../state/activity";
import { examples, filesOf } from "../state/examples";
import { changesBegun } from "../state/workspace";
import { needsWorkbench, Workbench } from "./Workbench";

/**
 * Lays out an empty workbench and removes it within one task, so that it is never seen. The first time
 * costs several times as much as the next, in compiling, styles and fonts. This pays that before files come.
 */
export function warmUpWorkbench(): void {
  if (needsWorkbench.value) return;
  const stage = document.body.appendChild(document.createElement("div"));
  render(<Workbench />, stage);
  stage.getBoundingClientRect();
  render(null, stage);
  stage.remove();
}

/** After so many the browser has optimised the painter's loops. */
const paintingRounds = 4;

/** Has the core open a made-up profile and some small examples unseen, for as long as the start page waits for the user's first files. */
export async function warmUpCore(): Promise<void> {
  await ensureStarted().catch(() => {});
  const busy = new AbortController();
  effect(() => {
    if (changesBegun.value || activity.value) busy.abort();
  });
  if (busy.signal.aborted) return;
  const graph = await call("warmUp", {}, { signal: busy.signal }).catch(() => {});
  for (let round = 0; graph && round < paintingRounds && !busy.signal.aborted; round++) {
    warmUpPainter(graph);
    await new Promise((later) => setTimeout(later));
  }
  const rehearse = async (): Promise<void> => {
    for (const example of examples.value) {
      if (!example.rehearsals || busy.signal.aborted) continue;
      await call(
        "rehearse",
        { rounds: example.rehearsals },
        { files: await filesOf(example.rehearsedFiles ?? example.files, busy.signal), signal: busy.signal },
      );
    }
  };
  effect(() => void rehearse().catch(() => {})); // nothing depends on it
}
