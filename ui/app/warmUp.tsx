import { render } from "preact";
import { ensureStarted } from "../core/client";
import { changesBegun } from "../state/workspace";
import { Workbench } from "./Workbench";

/**
 * Lays out an empty workbench and removes it within one task, so that it is never seen. The first time
 * costs several times as much as the next, in compiling, styles and fonts. This pays that before files come.
 */
export async function warmUpWorkbench(): Promise<void> {
  await ensureStarted().catch(() => {});
  if (changesBegun.value) return; // the user's own work goes first
  const stage = document.body.appendChild(document.createElement("div"));
  Object.assign(stage.style, { position: "fixed", inset: "0" });
  render(<Workbench />, stage);
  stage.getBoundingClientRect(); // which makes the browser lay it out
  render(null, stage);
  stage.remove();
}
