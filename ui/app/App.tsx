import type { JSX } from "preact";
import { FetchDialog } from "../start/FetchDialog";
import { StartPage } from "../start/StartPage";
import { dragging } from "../state/drop";
import { followingLink } from "../state/navigation";
import { hasProfile } from "../state/workspace";
import { Icon } from "../widgets/Icon";
import { lazy } from "../widgets/lazy";
import { MenuHost } from "../widgets/Menu";
import { FileInputs } from "./FileInputs";
import { Messages } from "./Messages";
import { helpOpen } from "./shortcuts";
import { needsWorkbench, Workbench } from "./Workbench";

const Help = lazy(async () => (await import("./Help")).Help);
const closeHelp = (): void => {
  helpOpen.value = false;
};

function Overlays(): JSX.Element {
  return (
    <>
      {helpOpen.value && <Help onClose={closeHelp} />}
      {dragging.value && (
        <div class="drop-overlay">
          <Icon name="drop" />
          Drop profiles, binaries, sources or folders
        </div>
      )}
    </>
  );
}

export function App(): JSX.Element {
  return (
    <>
      <FileInputs />
      {!hasProfile.value && !followingLink.value && <StartPage />}
      {needsWorkbench.value && <Workbench />}
      <Messages />
      <FetchDialog />
      <MenuHost />
      <Overlays />
    </>
  );
}
