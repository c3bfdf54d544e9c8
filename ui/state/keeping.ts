// Keeps the current session in the browser's storage, and brings stored ones back.
import { computed, effect, signal } from "@preact/signals";
import type { Input } from "../worker/messages";
import { upToDate, viewError } from "./answers";
import { claim } from "./claims";
import { showError, showNotice } from "./errors";
import { startOnce } from "./open";
import { currentSource, newKey, session, stepIntoSession } from "./session";
import { readSetting, writeSetting } from "./settings";
import * as store from "./store";
import { view } from "./view";
import { baseName } from "./words";
import { change, changing, files, profiles, type Snapshot, snapshot } from "./workspace";

/** "yes", "no", or "" until the user has been told and has answered. */
const choice = signal(readSetting("local", "remember"));
export const keeping = computed(() => choice.value !== "no");
export const keepingUnasked = computed(() => !choice.value);

/** null until the list has been read, and where the browser allows no storage. */
export const recent = signal<store.StoredSession[] | null>(null);

/** What the storage is known to hold of the current session. */
let stored = "";
const stamp = (): string => `${session.value.id} ${!!currentSource()} ${snapshot.value.description}`;

export async function refreshRecent(): Promise<void> {
  recent.value = await store.list().catch(() => null);
}

/** Forgets one session, or all. */
export function forget(id?: string): Promise<void> {
  return store.forget(id).then(refreshRecent, showError);
}

export function setKeeping(on: boolean): void {
  if (!on) {
    stored = "";
    void forget();
  }
  choice.value = on ? "yes" : "no";
  writeSetting("local", "remember", choice.value);
}

/** As many files as there is room for. A restored session names the ones that it lacks. */
function thoseThatFit(inputs: Input[]): Input[] {
  let room = store.maxBytes;
  const smallestFirst = inputs.toSorted((a, b) => a.blob.size - b.blob.size);
  return smallestFirst.filter((file) => {
    room -= file.blob.size;
    return room >= 0;
  });
}

/** A browser refuses to read a file that has changed on the disk since it was dropped. */
async function thoseStillReadable(inputs: Input[]): Promise<Input[]> {
  const attempts = await Promise.allSettled(inputs.map((file) => file.blob.slice(0, 1).arrayBuffer()));
  return inputs.filter((_, i) => attempts[i].status === "fulfilled");
}

/** Notes what is open now, and returns the work of storing it. */
function saving(): () => Promise<void> {
  const { description, files: inputs } = snapshot.value;
  const record = {
    id: session.value.id,
    time: Date.now(),
    profiles: profiles.value.map((p) => baseName(p.name)).reverse(),
    binaries: files.value.filter((f) => f.kind === "binary").map((f) => baseName(f.name)),
    view: view.peek(),
    description,
    asNamed: !!currentSource(),
  };
  const save = async (some: Input[]): Promise<void> => {
    if (keeping.peek()) await store.save(record, some);
  };
  return async () => {
    const fitting = thoseThatFit(inputs);
    try {
      // One unreadable file fails the whole transaction.
      await save(fitting).catch(async () => save(await thoseStillReadable(fitting)));
    } catch {
      // An earlier state must not come back as if it were all.
      await store.forget(record.id).catch(() => {});
      showNotice("The browser could not keep these files for a reload");
    }
    await refreshRecent();
  };
}

const viewDelay = 500;

export function startKeeping(): void {
  addEventListener("storage", () => {
    choice.value = readSetting("local", "remember"); // another tab may have changed it
  });
  let queue = Promise.resolve();
  // Saving waits for the flame graph, so that it never delays one.
  effect(() => {
    const isAtRest = !changing.value && (upToDate.value || !!viewError.value);
    if (!keeping.value || !profiles.value.length || !isAtRest || stamp() === stored) return;
    void claim(session.value.id);
    stored = stamp();
    const save = saving();
    queue = queue.then(() => new Promise((later) => setTimeout(later))).then(save);
  });
  let timer: number | undefined;
  let timerFor = "";
  effect(() => {
    if (!keeping.value || !profiles.value.length) return;
    const { id } = session.value;
    const current = view.value;
    if (timerFor === id) clearTimeout(timer); // the last view of a session that was left is still stored
    timerFor = id;
    timer = setTimeout(() => store.saveView(id, current).catch(() => {}), viewDelay);
  });
}

/** Replaces what is open by a stored session, which `enter` must then enter. It tells whether there was one. */
export async function restoreStored(
  id: string,
  enter: (record: store.StoredSession, before: Snapshot) => void,
): Promise<boolean> {
  const loaded = await store.load(id).catch(() => null);
  if (!loaded) return false;
  const { files, journal } = loaded;
  // Two tabs must not write one record, so the second works on a copy.
  const isOurs = await claim(id);
  const record = isOurs ? loaded.record : { ...loaded.record, id: newKey() };
  const options = {
    label: "Restoring what was open",
    files,
    apply(_: unknown, before: Snapshot): void {
      enter(record, before);
      // A record of format 1 thus stays as it is, for earlier builds, until the user changes it.
      if (isOurs) stored = stamp();
    },
  };
  if (journal) await change("replayJournal", () => ({ steps: journal }), options);
  else await change("restore", () => ({ description: record.description ?? "" }), options);
  return true;
}

export function openRecent(id: string): Promise<void> {
  return startOnce(async () => {
    if (await restoreStored(id, (record, before) => stepIntoSession(record.id, record.view, before))) return;
    await refreshRecent();
    showError("That profile is no longer in the browser's storage.");
  });
}
