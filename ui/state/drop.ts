// Files and folders dropped anywhere on the page.
import { signal } from "@preact/signals";
import { showError } from "./errors";
import { type Given, openFiles } from "./open";

export const dragging = signal(false);

/** More than a large repository has, and few enough to list in seconds. */
const maxFiles = 100_000;

async function entriesOf(folder: FileSystemDirectoryEntry): Promise<FileSystemEntry[]> {
  const reader = folder.createReader();
  const entries: FileSystemEntry[] = [];
  for (;;) {
    const some = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (!some.length) return entries.sort((a, b) => a.name.localeCompare(b.name));
    entries.push(...some);
  }
}

/** Gives nothing for what cannot be read, such as a dangling link. */
function inputOf(entry: FileSystemFileEntry): Promise<Given[]> {
  return new Promise((resolve) =>
    entry.file(
      (blob) => resolve([{ name: entry.fullPath.slice(1), blob, inFolder: true }]),
      () => resolve([]),
    ),
  );
}

async function filesIn(root: FileSystemDirectoryEntry): Promise<Given[]> {
  const inputs: Promise<Given[]>[] = [];
  const folders = [root];
  for (const folder of folders) {
    for (const entry of await entriesOf(folder)) {
      if (entry.isFile) inputs.push(inputOf(entry as FileSystemFileEntry));
      else if (entry.name !== ".git") folders.push(entry as FileSystemDirectoryEntry);
    }
    if (inputs.length + folders.length > maxFiles) {
      throw new Error(`${root.name} holds more than ${maxFiles.toLocaleString("en")} files. Drop a folder within it.`);
    }
  }
  return (await Promise.all(inputs)).flat();
}

/** Takes what it needs from the items at once, since they are emptied when the event ends. */
function dropped(items: DataTransferItemList): Promise<Given[][]> {
  return Promise.all(
    Array.from(items, (item): Promise<Given[]> | File[] => {
      const entry = item.webkitGetAsEntry();
      if (entry?.isDirectory) return filesIn(entry as FileSystemDirectoryEntry);
      const file = item.getAsFile();
      return file ? [file] : [];
    }),
  );
}

export function acceptDrops(): void {
  let depth = 0;
  const onDrag = (type: "dragenter" | "dragover" | "dragleave" | "drop", nextDepth: () => number): void =>
    addEventListener(type, (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      depth = nextDepth();
      dragging.value = depth > 0;
      if (type === "drop") dropped(event.dataTransfer.items).then((all) => openFiles(all.flat()), showError);
    });
  onDrag("dragenter", () => depth + 1);
  onDrag("dragover", () => Math.max(1, depth));
  onDrag("dragleave", () => Math.max(0, depth - 1));
  onDrag("drop", () => 0);
}
