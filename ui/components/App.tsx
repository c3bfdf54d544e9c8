import { computed } from "@preact/signals";
import type { JSX } from "preact";
import { helpOpen } from "../shortcuts";
import { dragging } from "../state/drop";
import { profiles } from "../state/workspace";
import { FileInputs } from "./FileInputs";
import { Icon } from "./Icon";
import { lazy } from "./lazy";
import { MenuHost } from "./Menu";
import { Messages } from "./Messages";
import { StartPage } from "./StartPage";
import { Workbench } from "./Workbench";

const Help = lazy(async () => (await import("./Help")).Help);
const hasProfile = computed(() => profiles.value.length > 0);

function Overlays(): JSX.Element {
  return (
    <>
      {helpOpen.value && <Help />}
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
      {hasProfile.value ? <Workbench /> : <StartPage />}
      <Messages />
      <MenuHost />
      <Overlays />
    </>
  );
}
