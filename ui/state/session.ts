// Keeps what is open in the browser's storage, and brings it back.
import { effect, signal, untracked } from "@preact/signals";
import { type JournalEntry, journal, restart } from "../core/client";
import type { OpenedLink } from "../share/requests";
import { upToDate } from "./answers";
import { showError, showNotice } from "./errors";
import { baseName } from "./format";
import { linked } from "./link";
import { readSetting, writeSetting } from "./settings";
import * as store from "./store";
import { setView, view } from "./view";
import { change, changesBegun, changesEnded, files, profiles, report } from "./workspace";

export const remembering = signal(readSetting("local", "remember") !== "no");

/** null until the list has been read, and where the browser allows no storage. */
export const recent = signal<store.Session[] | null>(null);

const newKey = (): string => crypto.getRandomValues(new Uint32Array(4)).join("-");
const stepKeys = new WeakMap<JournalEntry, string>();
let id = newKey();

export async function refreshRecent(): Promise<void> {
  recent.value = await store.list().catch(() => null);
}

export function forget(session?: string): void {
  store.forget(session).then(refreshRecent, showError);
}

export function setRemembering(on: boolean): void {
  remembering.value = on;
  writeSetting("local", "remember", on ? "yes" : "no");
  if (!on) forget();
}

/** The session that this tab had before it was reloaded, or "". */
export const tabSession = (): string => readSetting("session", "session");

async function save(entries: JournalEntry[]): Promise<void> {
  const names = (kind: string): string[] => files.value.filter((f) => f.kind === kind).map((f) => baseName(f.name));
  const bytes = entries.flatMap((entry) => entry.files).reduce((sum, file) => sum + file.blob.size, 0);
  // A reload must not bring back less than was open, as if it were all.
  writeSetting("session", "session", bytes <= store.maxBytes ? id : "");
  if (bytes > store.maxBytes) return;
  for (const entry of entries) if (!stepKeys.has(entry)) stepKeys.set(entry, newKey());
  const steps = entries.map((entry) => stepKeys.get(entry) ?? "");
  const about = { profiles: names("profile").reverse(), binaries: names("binary"), bytes, view: view.value };
  await store.save({ format: store.format, id, time: Date.now(), steps, ...about }, entries);
}

/** Empties the workspace, so that what is opened next is a session of its own. */
function startAfresh(): void {
  id = newKey();
  writeSetting("session", "session", "");
  [journal.value, report.value, linked.value] = [[], null, null];
  restart();
}

/** Saving waits for the flame graph, so that it never delays one. */
export function keepSaving(): void {
  let saved = journal.value;
  effect(() => {
    const entries = journal.value;
    if (entries === saved || changesBegun.value !== changesEnded.value) return;
    if (!profiles.value.length && entries.at(-1)?.op === "close") {
      untracked(() => {
        startAfresh();
        setView({}, "replace");
      });
    } else if (profiles.value.length && upToDate.value && remembering.value) {
      saved = entries;
      setTimeout(() => save(entries).catch(saveFailed));
    }
  });
  effect(() => {
    const [session, current] = [id, view.value];
    if (!profiles.value.length || !remembering.value) return;
    const timer = setTimeout(() => store.saveView(session, current).catch(() => {}), 500);
    return () => clearTimeout(timer);
  });
}

function saveFailed(): void {
  writeSetting("session", "session", "");
  showNotice("The browser could not keep these files for a reload");
}

/** Each step is queued before the last has ended, so no half-made workspace counts as painted; a failure stops the rest. */
function replay(entries: JournalEntry[], keys: string[], at = 0): Promise<unknown> {
  const { op, args, files } = entries[at];
  let rest: Promise<unknown> | undefined;
  const apply = (result: unknown): void => {
    stepKeys.set(journal.value[journal.value.length - 1], keys[at]);
    if (op === "openLink") linked.value = result as OpenedLink;
    if (at + 1 < entries.length) rest = replay(entries, keys, at + 1);
  };
  return change(op, args, { files, label: "Restoring what was open", apply }).then(() => rest);
}

/** Opens a stored session, with its last view unless the URL has one. It tells whether there was one. */
export async function restore(session: string, withView: boolean): Promise<boolean> {
  const found = await store.load(session).catch(() => null);
  if (!found) return false;
  if (journal.value.length) startAfresh(); // the steps refer to files and profiles by number
  if (withView) setView(found.session.view, "replace");
  await replay(found.entries, found.session.steps);
  id = session;
  return true;
}
