// What the browser keeps of past sessions. docs/sharing.md describes the layout,
// which every later release must still open.
import type { JournalEntry } from "../core/client";
import type { View } from "../core/view";

/** Builds under v/ share the database, so a record of another format is left alone, never upgraded in place. */
export const format = 1;

export interface Session {
  format: number;
  id: string;
  /** Milliseconds since 1970. */
  time: number;
  /** The names of its profiles and of its binaries. */
  profiles: string[];
  binaries: string[];
  bytes: number;
  view: View;
  /** The keys of the requests that make its workspace, in order. */
  steps: string[];
}

const maxSessions = 12;
export const maxBytes = 2 ** 30;

function result<T>(request: IDBRequest<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

let database: Promise<IDBDatabase> | undefined;

/** Runs work in one transaction, and resolves once that is committed. */
async function transact<T>(
  mode: IDBTransactionMode,
  work: (sessions: IDBObjectStore, steps: IDBObjectStore) => Promise<T>,
): Promise<T> {
  if (!database) {
    const request = indexedDB.open("trueflame");
    request.onupgradeneeded = () => {
      request.result.createObjectStore("sessions", { keyPath: "id" });
      request.result.createObjectStore("steps");
    };
    database = result(request);
  }
  const transaction = (await database).transaction(["sessions", "steps"], mode);
  const committed = new Promise((resolve, reject) => {
    transaction.oncomplete = resolve;
    transaction.onabort = () => reject(transaction.error);
  });
  const [value] = await Promise.all([
    work(transaction.objectStore("sessions"), transaction.objectStore("steps")),
    committed,
  ]);
  return value;
}

async function newestFirst(sessions: IDBObjectStore): Promise<Session[]> {
  return (await result<Session[]>(sessions.getAll())).sort((a, b) => b.time - a.time);
}

/** Removes the sessions that keep rejects, and every step that is then unused. */
async function prune(
  sessions: IDBObjectStore,
  steps: IDBObjectStore,
  keep: (session: Session, index: number) => boolean,
): Promise<void> {
  const used = new Set<IDBValidKey>();
  for (const [index, session] of (await newestFirst(sessions)).entries()) {
    if (!keep(session, index)) sessions.delete(session.id);
    else for (const step of session.steps) used.add(step);
  }
  for (const key of await result(steps.getAllKeys())) if (!used.has(key)) steps.delete(key);
}

export async function list(): Promise<Session[]> {
  return (await transact("readonly", newestFirst)).filter((session) => session.format === format);
}

/** Stores a session, copying only the files that are new, and makes room by dropping the oldest. */
export function save(session: Session, entries: JournalEntry[]): Promise<void> {
  return transact("readwrite", async (sessions, steps) => {
    const stored = new Set(await result(steps.getAllKeys()));
    for (const [i, key] of session.steps.entries()) if (!stored.has(key)) steps.put(entries[i], key);
    sessions.put(session);
    let bytes = 0;
    await prune(sessions, steps, (other, index) => {
      bytes += other.bytes;
      return index < maxSessions && bytes <= maxBytes;
    });
  });
}

/** Does nothing if the session has been forgotten meanwhile. */
export function saveView(id: string, view: View): Promise<void> {
  return transact("readwrite", async (sessions) => {
    const session = await result<Session | undefined>(sessions.get(id));
    if (session) sessions.put({ ...session, view });
  });
}

export function load(id: string): Promise<{ session: Session; entries: JournalEntry[] } | null> {
  return transact("readonly", async (sessions, steps) => {
    const session = await result<Session | undefined>(sessions.get(id));
    if (session?.format !== format) return null;
    return { session, entries: await Promise.all(session.steps.map((key) => result<JournalEntry>(steps.get(key)))) };
  });
}

/** Forgets one session, or all. */
export function forget(id?: string): Promise<void> {
  return transact("readwrite", (sessions, steps) => prune(sessions, steps, (session) => !!id && session.id !== id));
}
