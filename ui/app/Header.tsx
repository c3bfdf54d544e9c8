import type { JSX } from "preact";
import { useEffect } from "preact/hooks";
import logo from "../../static/icon.svg";
import { ShareControls } from "../share/ShareControls";
import { summary } from "../state/answers";
import { closeProfiles, shownProfiles } from "../state/open";
import { dark, toggleTheme } from "../state/theme";
import { updateView } from "../state/view";
import { profiles } from "../state/workspace";
import { Select } from "../widgets/Choices";
import { Icon } from "../widgets/Icon";
import { MenuButton, type MenuItem } from "../widgets/Menu";
import { chooseFiles, chooseFolder } from "./FileInputs";
import { namesOf, ProfilesButton } from "./Profiles";
import { Search } from "./Search";
import { helpOpen } from "./shortcuts";

function SampleType(): JSX.Element | null {
  if (!summary.value) return null;
  const { type, types } = summary.value;
  return (
    <Select
      label="Sample type"
      choices={types.map((t) => ({ value: t.type, label: t.type }))}
      value={type.type}
      onChange={(sampleType) => updateView({ sampleType })}
    />
  );
}

function moreItems(): MenuItem[] {
  const showHelp = (): void => {
    helpOpen.value = true;
  };
  return [
    { label: "Add a folder…", run: chooseFolder },
    { label: dark.value ? "Light theme" : "Dark theme", run: toggleTheme },
    { label: "Keys and gestures", key: "?", run: showHelp },
    "separator",
    { label: "Close all profiles", run: () => closeProfiles(profiles.value.map((p) => p.id)) },
  ];
}

function Title(): null {
  const name = namesOf(shownProfiles());
  useEffect(() => {
    document.title = `${name} · trueflame`;
    return () => {
      document.title = "trueflame";
    };
  }, [name]);
  return null;
}

export function Header(): JSX.Element {
  return (
    <header class="bar header">
      <Title />
      <h1 class="brand">
        <img src={logo} alt="" />
        <span>trueflame</span>
      </h1>
      <ProfilesButton />
      <SampleType />
      <Search />
      <button type="button" class="button add-files" title="Add profiles, binaries or sources" onClick={chooseFiles}>
        <Icon name="plus" />
        <span>Add files</span>
      </button>
      <ShareControls />
      <MenuButton class="icon-button" label="More" items={moreItems}>
        <Icon name="more" />
      </MenuButton>
    </header>
  );
}
