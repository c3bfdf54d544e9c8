import type { JSX } from "preact";
import { filesInput, folderInput } from "../state/chooser";
import { openFiles } from "../state/open";

function take(event: Event): void {
  const input = event.currentTarget as HTMLInputElement;
  void openFiles([...(input.files ?? [])].filter((file) => !file.webkitRelativePath.includes("/.git/")));
  input.value = ""; // or choosing the same file again would do nothing
}

export function FileInputs(): JSX.Element {
  return (
    <>
      <input ref={filesInput} type="file" multiple hidden onChange={take} />
      <input ref={folderInput} type="file" hidden onChange={take} {...{ webkitdirectory: true }} />
    </>
  );
}
