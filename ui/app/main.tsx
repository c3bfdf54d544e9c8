import "./styles";
import { render } from "preact";
import { early, standalone } from "../core/assets";
import { warmUpLabels } from "../flame/labels";
import { startMainFlame } from "../flame/MainFlame";
import { startAnswering } from "../state/answers";
import { acceptDrops } from "../state/drop";
import { startFirstPanels } from "../state/firstPanel";
import { startKeeping } from "../state/keeping";
import { followAddress } from "../state/navigation";
import { startChecking } from "../state/trust";
import { startCore } from "../state/workspace";
import { keepFocus } from "../widgets/focus";
import { App } from "./App";
import { installHooks } from "./hooks";
import { installOfflineCopy } from "./offline";
import { acceptShortcuts } from "./shortcuts";
import { warmUpCore, warmUpWorkbench } from "./warmUp";

function show(): void {
  render(<App />, document.getElementById("app") as HTMLElement);
  if (!standalone) {
    startKeeping();
    installOfflineCopy();
    void warmUpCore();
  }
  setTimeout(warmUpLabels);
  setTimeout(warmUpWorkbench);
}

startCore();
startChecking();
startAnswering();
startFirstPanels();
startMainFlame();
acceptDrops();
acceptShortcuts();
keepFocus();
installHooks();
followAddress();
// A link's first request is sent before this thread is busy with drawing. Any other page is there once it has loaded.
if (early.kind === "first") setTimeout(show);
else show();
